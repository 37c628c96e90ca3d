using Headroom.Proving.Checks;

namespace Headroom.Proving.Cases;

/// <summary>An agent that falls silent on storage that is well.</summary>
internal static class Silences
{
    /// <summary>A node is offline after 10 s, and the rule waits for two minutes more.</summary>
    private const int AlertSeconds = 145;

    private const int SilentSeconds = 150;

    public static async Task PausedAsync(Rig rig)
    {
        var node = await rig.AddWatchedNodeAsync();
        await rig.WaitAsync(15);

        // The worst moment for a pause is during an I/O, so the disk holds one back until the pause has begun.
        await node.Disk.HangAsync();
        await Eventually.TrueAsync("an I/O of the probe", () => node.Kernel.IosInFlight > 0);
        await using var pause = await node.PauseAgentAsync();
        await node.Disk.WorkAsync();
        await JudgeAsync(rig, node, pause.UndoAsync);
    }

    public static async Task KilledAsync(Rig rig)
    {
        var node = await rig.AddWatchedNodeAsync();
        await rig.WaitAsync(15);
        await node.Agent.StopAsync("KILL");
        await JudgeAsync(rig, node, node.StartAgentAsync);
    }

    private static async Task JudgeAsync(Rig rig, Node node, Func<Task> revive)
    {
        var began = Clock.Now;
        var users = await node.StartUsersAsync(iops: 20);
        var due = Period.Of(began, AlertSeconds);
        var alert = await rig.Alerts.ExpectFiringAsync(DefaultRule.SilentAgent, node, due, notBeforeSeconds: 120);
        await rig.WaitUntilAsync(began.AddSeconds(SilentSeconds));
        var gap = Period.Since(began);
        await rig.Health.ExpectCriticalAsync(gap);

        await revive();
        await rig.Figures.ExpectProbedAsync(node, Clock.Now);
        await rig.Alerts.ExpectResolvedAsync(alert, Period.Of(gap.To, 60));
        await rig.Health.ExpectRecoveryAsync(gap.To);
        await rig.Sla.ExpectGapAsync(node, gap);
        await rig.Alerts.ExpectNoneButAsync(DefaultRule.SilentAgent);

        var slowestMs = (await users.StopAsync()).MaxMs;
        var seen = $"fio: the slowest I/O took {slowestMs:0} ms";
        rig.Witness.Expect("the storage was well throughout", seen, agrees: slowestMs < 2000);
    }
}
