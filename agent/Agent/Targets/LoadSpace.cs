using Headroom.Contracts.Protocol;

namespace Headroom.Agent.Targets;

/// <summary>The rules for taking space in a target's directory: the cap on a load file, and the free-space reserve.</summary>
internal sealed class LoadSpace(string directory, AgentOptions limits)
{
    private const long LeastDefaultReserveBytes = 256 << 20;

    /// <summary>A full file, within the size cap and the free-space reserve.</summary>
    /// <param name="progress">Is told the bytes written so far, and may throw to stop.</param>
    public ScratchFile CreateFile(Func<ScratchFile> create, long bytes, Action<long> progress)
    {
        if (bytes > limits.MaxFileBytes)
        {
            throw new IOException($"this agent allows at most {Sizes.Format(limits.MaxFileBytes)} (--max-file-size)");
        }
        var free = Volume.FreeBytes(directory);
        var reserve = ReserveOf(free);
        if (bytes > free - reserve)
        {
            throw new IOException($"{Sizes.Format(free)} is free, of which {Sizes.Format(reserve)} must stay free (--reserve)");
        }
        var file = create();
        try
        {
            file.Fill(bytes, (written, next) =>
            {
                progress(written);
                // Other agents, or production, may be filling the same volume.
                if (Volume.FreeBytes(directory) - next < reserve)
                {
                    throw new IOException($"free space fell to the reserve of {Sizes.Format(reserve)} (--reserve) after {Sizes.Format(written)}");
                }
            });
            return file;
        }
        catch
        {
            file.Dispose();
            throw;
        }
    }

    /// <summary>The status with the space that load files may take now, if that can be read.</summary>
    public TargetStatus AddTo(TargetStatus status)
    {
        try
        {
            var free = Volume.FreeBytes(directory);
            var (cap, reserve) = (limits.MaxFileBytes, ReserveOf(free));
            return status with { UsableBytes = Math.Clamp(free - reserve, 0, cap), FreeBytes = free, MaxFileBytes = cap, ReserveBytes = reserve };
        }
        catch (Exception error) when (Wording.IsFileError(error))
        {
            return status;
        }
    }

    private long ReserveOf(long freeBytes) => limits.ReserveBytes ?? Math.Max(freeBytes / 10, LeastDefaultReserveBytes);
}
