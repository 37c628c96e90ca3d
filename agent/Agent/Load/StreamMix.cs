using System.Diagnostics;
using Headroom.Contracts.Load;

namespace Headroom.Agent.Load;

/// <summary>
/// Keeps one target's unthrottled streams in proportion, by holding back any that gets ahead.
/// The one that is furthest behind is never held, so they go as fast as the slowest allows.
/// </summary>
internal sealed class StreamMix(IReadOnlyList<StreamPlan> streams)
{
    /// <summary>
    /// How long a held stream waits, in <see cref="Stopwatch"/> ticks. Windows would poll through less.
    /// </summary>
    public static readonly long Pause = Stopwatch.Frequency * (OperatingSystem.IsWindows() ? 4 : 1) / 1_000;

    // Enough of a lead that a held stream's pause does not hold up the others in turn.
    private const double AllowedLead = 1.01;

    private readonly StreamPlan[] _streams = [.. streams];
    private readonly long[] _issued = new long[streams.Count];

    /// <returns>How many of the wanted I/Os the stream may issue now.</returns>
    public int Take(int stream, int wanted)
    {
        var slowest = double.MaxValue;
        for (var i = 0; i < _issued.Length; i++)
        {
            slowest = Math.Min(slowest, Volatile.Read(ref _issued[i]) / _streams[i].RelativeRate);
        }
        var plan = _streams[stream];
        var allowed = (long)(slowest * plan.RelativeRate * AllowedLead) + plan.Threads * plan.QueueDepth;
        var taken = (int)Math.Clamp(allowed - Volatile.Read(ref _issued[stream]), 0, wanted);
        Interlocked.Add(ref _issued[stream], taken);
        return taken;
    }
}
