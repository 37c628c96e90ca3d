using Headroom.Proving.Witnesses;

namespace Headroom.Proving.Checks;

/// <summary>
/// Makes sure that a fault really happened. If it did not, the case proves nothing and does not pass.
/// </summary>
internal sealed class WitnessChecks(Rig rig)
{
    public void Expect(string truth, string seen, bool agrees) => rig.Judge("witness", truth, seen, agrees);

    /// <param name="error">As strerror words it.</param>
    /// <param name="file">By default the users' file, which exists.</param>
    public async Task ExpectWriteFailsAsync(Node node, string error, string file = "data")
    {
        var printed = await Fio.TryWriteAsync(node.Volume, file);
        var agrees = printed?.Contains(error, StringComparison.Ordinal) == true;
        Expect("the users' writes fail", $"fio: {(agrees ? error : printed ?? "no error")}", agrees);
    }

    public async Task ExpectWriteWorksAsync(Node node, string file = "data")
    {
        var printed = await Fio.TryWriteAsync(node.Volume, file);
        Expect("the users' writes work again", $"fio: {printed ?? "no error"}", agrees: printed is null);
    }

    /// <summary>A busy machine adds to the disk's own latency.</summary>
    public void ExpectLatency(int latencyMs, string witness, double meanMs)
    {
        var agrees = meanMs >= 0.9 * latencyMs && meanMs <= 1.5 * latencyMs;
        Expect($"every I/O takes {latencyMs} ms", $"{witness}: a mean of {meanMs:0.0} ms", agrees);
    }

    public async Task ExpectWaitAsync(Fio users, Period hang)
    {
        var seconds = (await users.StopAsync()).MaxMs / 1000;
        // The hang is timed from after its beginning to before its end.
        var agrees = seconds > hang.Seconds - 1 && seconds < hang.Seconds + 5;
        Expect($"the users wait for {hang.Seconds:0.0} s", $"fio: the slowest I/O took {seconds:0.0} s", agrees);
    }
}
