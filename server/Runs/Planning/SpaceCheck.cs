using Headroom.Contracts.Topology;
using Headroom.Server.Topology;

namespace Headroom.Server.Runs.Planning;

/// <summary>Whether a run's files fit: on their own volumes, and on those under thin virtual disks.</summary>
internal sealed class SpaceCheck
{
    private readonly long _fileBytes;
    private readonly ClusterTopology _topology;

    public SpaceCheck(IReadOnlyList<LoadFile> files, long fileBytes, ClusterTopology topology)
    {
        _fileBytes = fileBytes;
        _topology = topology;
        var claims = files.Select(OnOwnVolume).Concat(UnderLoopDevices(files)).Concat(files.SelectMany(UnderGuest));
        foreach (var onVolume in claims.GroupBy(claim => claim.VolumeId)) Check([.. onVolume]);
    }

    public List<VolumeNeed> Volumes { get; } = [];

    public List<string> Problems { get; } = [];

    public List<string> Warnings { get; } = [];

    /// <summary>What a person must agree to, since it cannot be checked.</summary>
    public List<string> Risks { get; } = [];

    private Claim OnOwnVolume(LoadFile file)
    {
        var available = file.Target.FreeBytes - file.Target.ReserveBytes ?? file.Target.UsableBytes;
        return new(file.VolumeId, file.VolumeName, [file], _fileBytes, available, IsThin: false);
    }

    private IEnumerable<Claim> UnderLoopDevices(IEnumerable<LoadFile> files) =>
        from onVolume in files.GroupBy(file => file.VolumeId)
        from disk in onVolume.First().Target.Storage?.ThinDisks ?? []
        let bytes = Math.Min(onVolume.Count() * _fileBytes, disk.UnallocatedBytes)
        select new Claim(disk.VolumeId, disk.Volume, [.. onVolume], bytes, disk.AvailableBytes, IsThin: true);

    /// <summary>A guest cannot say which of its VM's disks holds a target, or whether that is fixed, so all count.</summary>
    private List<Claim> UnderGuest(LoadFile file)
    {
        if (file.IsShared || file.Target.Storage?.Disks is []) return [];
        var computer = _topology.Of<Computer>().FirstOrDefault(one => one.Node == file.Node.Name)?.Fact;
        if (computer?.IsGuest == false) return [];

        var vm = _topology.Vms.FirstOrDefault(one => file.IsOn(one.Fact.Name));
        if (vm is null && computer?.IsGuest != true) return [];

        var volumes = (vm?.Fact.Disks ?? []).Select(disk => _topology.VolumeOf(vm!.FailoverCluster, disk.Path)?.Fact);
        return [.. volumes.DefaultIfEmpty().Distinct().Select(volume => OnHostVolume(file, volume))];
    }

    /// <param name="volume">Null if it is not known.</param>
    private Claim OnHostVolume(LoadFile file, Volume? volume)
    {
        var space = _topology.Of<VolumeSpace>().FirstOrDefault(one => one.Fact.Key == volume?.Key)?.Fact;
        // A tenth stays free, as with an agent's default reserve.
        var available = space?.FreeBytes - space?.FreeBytes / 10;
        return new(volume?.Key ?? "", volume?.Name ?? "", [file], _fileBytes, available, IsThin: true);
    }

    private void Check(List<Claim> claims)
    {
        var files = claims.SelectMany(claim => claim.Files).Distinct().ToList();
        List<string> nodes = [.. files.Select(file => file.Node.Name).Distinct()];
        var isThin = claims.Exists(claim => claim.IsThin);
        var available = claims.Min(claim => claim.AvailableBytes);
        var needed = claims.Sum(claim => claim.Bytes);
        if (isThin && available is null)
        {
            Risks.Add(
                $"The files of {Prose.List(nodes)} lie on virtual disks that may be thin, and can take " +
                $"{Prose.Bytes(needed)} from a volume whose free space Headroom cannot see.");
            return;
        }

        var need = new VolumeNeed(claims[0].Volume, nodes, files.Count, needed, available < 0 ? 0 : available);
        Volumes.Add(need);
        var place = $"The volume {need.Volume}, {(isThin ? "under the virtual disks of" : "used by")} {Prose.List(nodes)},";
        if (need.AvailableBytes is not { } room)
        {
            Warnings.Add($"{place} did not report its free space.");
        }
        else if (needed > room)
        {
            Problems.Add(
                $"{place} has room for {Prose.Bytes(room)} above its free-space reserve; " +
                $"the run needs {Prose.Bytes(needed)} for {Words.Plural(need.Files, "file")}.");
        }
    }

    /// <summary>Space that some files take from one volume.</summary>
    /// <param name="IsThin">They take it through a virtual disk.</param>
    private sealed record Claim(
        string VolumeId, string Volume, LoadFile[] Files, long Bytes, long? AvailableBytes, bool IsThin);
}
