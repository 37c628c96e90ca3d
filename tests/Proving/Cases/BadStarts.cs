namespace Headroom.Proving.Cases;

/// <summary>Storage that does not work when the agent starts, as after a reboot that went wrong.</summary>
internal static class BadStarts
{
    private const int FaultSeconds = 40;

    public static async Task MissingAsync(Rig rig)
    {
        var node = await rig.AddNodeAsync();
        node.Folder = node.Volume.UsersFolder;
        await node.Volume.DetachAsync();
        await rig.WaitForOtherCasesAsync();
        await node.StartAgentAsync();
        await JudgeAbsenceAsync(rig, node);
    }

    public static async Task UnmountedAsync(Rig rig)
    {
        var node = await rig.AddWatchedNodeAsync();
        await node.StopAgentAsync();
        await node.Volume.DetachAsync();
        await node.StartAgentAsync();
        await JudgeAbsenceAsync(rig, node);
    }

    public static async Task ReadOnlyAsync(Rig rig)
    {
        var node = await rig.AddWatchedNodeAsync();
        await node.StopAgentAsync();
        await node.Volume.RemountAsync("ro");
        await node.StartAgentAsync();
        var (fault, alert) = await Failures.JudgeFailureAsync(rig, node, Failures.Erofs, FaultSeconds);
        await rig.Figures.ExpectComplaintAsync(node, fault);
        await node.Volume.RemountAsync();
        await Failures.JudgeRecoveryAsync(rig, node, fault, alert);
    }

    public static async Task FullAsync(Rig rig)
    {
        var node = await rig.AddWatchedNodeAsync();
        await node.StopAgentAsync();
        // XFS frees the probe's file in the background, and would do so after the filling.
        await node.Volume.RemountAsync();
        await node.Volume.FillAsync();
        await node.StartAgentAsync();
        var (fault, alert) = await Failures.JudgeFailureAsync(rig, node, Failures.Enospc, FaultSeconds, file: "new");
        await rig.Figures.ExpectComplaintAsync(node, fault);
        node.Volume.Free();
        await Failures.JudgeRecoveryAsync(rig, node, fault, alert);
    }

    private static async Task JudgeAbsenceAsync(Rig rig, Node node)
    {
        var (fault, alert) = await Failures.JudgeFailureAsync(rig, node, Failures.Enoent, FaultSeconds);
        await rig.Figures.ExpectComplaintAsync(node, fault);
        await rig.Figures.ExpectNothingProbedAsync(node, fault);
        await node.Volume.MountAsync();
        await Failures.JudgeRecoveryAsync(rig, node, fault, alert);
    }
}
