using Headroom.Contracts.Protocol;

namespace Headroom.Agent.Targets;

/// <summary>A directory from the agent's own configuration.</summary>
internal sealed class Target
{
    private readonly LoadSpace _space;
    private readonly ScratchFiles _files;
    private volatile Volume _volume;

    /// <exception cref="AgentException">The directory cannot be used.</exception>
    public Target(TargetOptions options, AgentOptions limits, ScratchFiles files)
    {
        (Options, _space, _files) = (options, new(options.Directory, limits), files);
        if (!Directory.Exists(options.Directory))
        {
            throw new AgentException($"{options.Directory}, given for '{options.Name}', {(Path.Exists(options.Directory) ? "is not a directory" : "does not exist")}.");
        }
        try
        {
            _volume = Volume.Of(options.Directory);
        }
        catch (Exception error) when (Wording.IsFileError(error))
        {
            throw new AgentException($"Cannot find the volume of {options.Directory}: {Wording.Cause(error)}.");
        }
        Status = ReadStatus();
    }

    public TargetOptions Options { get; }

    /// <summary>As of the last file that was created.</summary>
    public Volume Volume => _volume;

    /// <summary>Never waits for the storage; <see cref="Watch"/> keeps it fresh.</summary>
    public TargetStatus Status { get; private set; }

    public void Watch(CancellationToken stop)
    {
        while (true)
        {
            Concurrently.Sleep(TimeSpan.FromSeconds(1), stop);
            Status = ReadStatus();
        }
    }

    public ScratchFile CreateFile() => _files.Create(Options.Directory, _volume = Volume.Of(Options.Directory));

    /// <inheritdoc cref="LoadSpace.CreateFile"/>
    public ScratchFile CreateLoadFile(long bytes, Action<long> progress) => _space.CreateFile(CreateFile, bytes, progress);

    private TargetStatus ReadStatus()
    {
        var status = new TargetStatus(Options.Name, Options.Probed, Options.TakesLoad, Wording.Label(Volume.Entity.Name), null, Wording.Label(Volume.Id));
        return Options.TakesLoad ? _space.AddTo(status) : status;
    }
}
