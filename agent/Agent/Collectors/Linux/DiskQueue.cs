namespace Headroom.Agent.Collectors.Linux;

/// <summary>
/// The I/Os in flight on one device, from reading to reading. Since Linux 5.0 the kernel adds an I/O's queue time
/// only when it completes, so by that counter a stall has an empty queue and its end an enormous one.
/// </summary>
internal sealed class DiskQueue(long inFlight)
{
    private long _inFlight = inFlight;

    // Queue time that was reported before the kernel counted it.
    private long _aheadNs;

    /// <summary>How long I/O has been waiting with nothing completing.</summary>
    public long StallNs { get; private set; }

    /// <param name="countedNs">The change of the kernel's own counter.</param>
    /// <returns>The queue time of this interval.</returns>
    public long Advance(long intervalNs, long completed, long nowInFlight, long countedNs)
    {
        // At least so many waited from one end of the interval to the other.
        var waited = Math.Max(0, Math.Min(_inFlight - completed, nowInFlight));
        var waitedNs = waited * intervalNs;
        _inFlight = nowInFlight;
        StallNs = waited > 0 && completed == 0 ? StallNs + intervalNs : 0;

        var queueNs = Math.Max(waitedNs, countedNs - _aheadNs);
        _aheadNs = waited > 0 ? _aheadNs + queueNs - countedNs : 0;
        return queueNs;
    }
}
