using Headroom.Proving.Checks;
using Headroom.Proving.Machine;

namespace Headroom.Proving.Cases;

/// <summary>Faults behind a slow link between the agent and the server.</summary>
internal static class Links
{
    private const int DelaySeconds = 30;

    /// <summary>The hang is long over when the server first hears of it.</summary>
    /// <param name="hasPeer">
    /// Another node's frames keep coming, so the cluster's time moves on without this one.
    /// </param>
    public static async Task LateAsync(Rig rig, bool hasPeer)
    {
        var (node, link) = await StartAsync(rig, hasPeer);
        var users = await node.StartUsersAsync(Hangs.UsersIops);
        await rig.WaitAsync(10);

        link.DelaySeconds = DelaySeconds;
        await node.Disk.HangAsync();
        var began = Clock.Now;
        await rig.WaitAsync(5);
        var fault = Period.Since(began);
        await node.Disk.WorkAsync();
        await rig.WaitUntilAsync(fault.To.AddSeconds(DelaySeconds));
        link.DelaySeconds = 0;

        var due = new Period(began, Clock.Now.AddSeconds(Failures.AlertSeconds));
        var alert = await rig.Alerts.ExpectFiringAsync(DefaultRule.StalledIo, node, due);
        await rig.Sla.ExpectOutsideAsync(node, fault, "stalled");
        await rig.Witness.ExpectWaitAsync(users, fault);
        await rig.Alerts.ExpectResolvedAsync(alert, new(fault.To, Clock.Now.AddSeconds(Failures.ResolveSeconds)));
        await rig.Alerts.ExpectNoneButAsync(DefaultRule.StalledIo);
    }

    /// <summary>The link stays slow for longer than "Silent agent" waits. The agent is late, but not silent.</summary>
    public static async Task SlowLinkAsync(Rig rig)
    {
        const int slowSeconds = 180;
        var (node, link) = await StartAsync(rig, hasPeer: false);
        link.DelaySeconds = DelaySeconds;
        await node.Volume.ShutDownAsync();
        var began = Clock.Now;
        await rig.Witness.ExpectWriteFailsAsync(node, Failures.Eio);

        // A frame may have to wait for the receipt of the one before it.
        var due = Period.Of(began, 2 * DelaySeconds + Failures.AlertSeconds);
        var alert = await rig.Alerts.ExpectFiringAsync(DefaultRule.FailingIo, node, due);
        var known = Clock.Now;
        await rig.WaitUntilAsync(began.AddSeconds(slowSeconds));
        await rig.Health.ExpectCriticalAsync(Period.Since(known));
        await rig.Alerts.ExpectOpenAsync(alert);

        link.DelaySeconds = 0;
        await node.Volume.RemountAsync();
        await Failures.JudgeRecoveryAsync(rig, node, Period.Since(began), alert);
    }

    private static async Task<(Node Node, SlowLink Link)> StartAsync(Rig rig, bool hasPeer)
    {
        var link = new SlowLink(rig.Ground.Server.Url);
        rig.Cleanup.Add(link.Dispose);
        var node = await rig.AddNodeAsync();
        node.ServerUrl = link.Url;
        await rig.WatchAsync(hasPeer ? [node, await rig.AddNodeAsync()] : [node]);
        return (node, link);
    }
}
