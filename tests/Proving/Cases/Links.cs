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

    /// <summary>
    /// An agent gives up on a call after 5 s, so nothing gets through this link. Someone must be told of the silence,
    /// and of the failure once the link is back.
    /// </summary>
    public static async Task SlowLinkAsync(Rig rig)
    {
        var (node, link) = await StartAsync(rig, hasPeer: false);
        link.DelaySeconds = DelaySeconds;
        await node.Volume.ShutDownAsync();
        var began = Clock.Now;
        await rig.Witness.ExpectWriteFailsAsync(node, Failures.Eio);
        // What was under way still arrives, so the silence begins that much later.
        var silence = Period.Of(began, DelaySeconds + Silences.AlertSeconds);
        await rig.Alerts.ExpectFiringAsync(DefaultRule.SilentAgent, node, silence);

        link.DelaySeconds = 0;
        var due = new Period(began, Clock.Now.AddSeconds(Failures.AlertSeconds));
        await rig.Alerts.ExpectFiringAsync(DefaultRule.FailingIo, node, due);
        await rig.WaitAsync(15);
        var fault = Period.Since(began);
        await rig.Health.ExpectCriticalAsync(fault);
        await rig.Sla.ExpectOutsideAsync(node, fault, "failed");
        await rig.Alerts.ExpectNoneButAsync(DefaultRule.SilentAgent, DefaultRule.FailingIo);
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
