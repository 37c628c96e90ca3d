namespace Headroom.Proving.Checks;

/// <summary>Judges the Overview's list of spikes, and the breakdown that it links to.</summary>
internal sealed class SpikeChecks(Rig rig)
{
    // A link covers at least 10 s, and the probe makes up for I/Os that were held up.
    private const int SlackSeconds = 8;

    /// <param name="isAtDisk">The fault is the disk's own, and not the file system's above it.</param>
    public async Task ExpectAsync(Period fault, bool isStall, bool isAtDisk)
    {
        await rig.WaitUntilAsync(fault.To.AddSeconds(20));
        var spikes = await ReadAsync(new(rig.WatchedSince, fault.To.AddSeconds(15)));
        var spike = spikes.Find(one => one.Stretch.Contains(fault.Widened(-2)));
        var truth = $"{(isStall ? "a stall" : "slow I/O")} of {fault.Seconds:0} s, {fault}";
        if (spike is null)
        {
            rig.Judge("spike", truth, $"not among the {spikes.Count} listed", isRight: false);
            return;
        }
        var isRight = spike.IsStall == isStall && fault.Widened(SlackSeconds).Contains(spike.Stretch);
        rig.Judge("spike", truth, spike.Row, isRight);

        var breakdown = await rig.GetAsync($"breakdown?{spike.Stretch.Query}");
        var blamesDisk = (string?)breakdown["slowLayer"] == "disk";
        var cause = isAtDisk ? "the delay arose at the disk" : "the disk was as fast as ever";
        rig.Judge("cause", cause, breakdown.Text("verdict"), blamesDisk == isAtDisk);
    }

    /// <summary>
    /// A busy machine does delay a disk now and then, so a spike is false only if the kernel saw none.
    /// </summary>
    public async Task ExpectNoFalseOneAsync(Node node, Period period)
    {
        var means = node.Kernel.MeansMs(period);
        var medianMs = means.Order().ElementAt(means.Count / 2);
        bool IsReal(Spike spike) => !spike.IsStall && node.Kernel.MeansMs(spike.Stretch).Max() > 1.1 * medianMs;

        var spikes = await ReadAsync(period);
        var invented = spikes.Find(spike => !IsReal(spike));
        var truth = $"kernel: no stall; a second's mean {medianMs:0.0} ms, at worst {means.Max():0.0}";
        rig.Judge("spike", truth, invented?.Row ?? $"{spikes.Count} listed, none false", isRight: invented is null);
    }

    private Task<List<Spike>> ReadAsync(Period range) =>
        rig.Ground.Dashboard.ReadSpikesAsync(rig.ClusterId, range, rig.Stop);
}
