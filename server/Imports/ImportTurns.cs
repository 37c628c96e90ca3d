namespace Headroom.Server.Imports;

/// <summary>Bounds the files that are on their way in, and the memory, connections and cores that read them.</summary>
internal sealed class ImportTurns : IDisposable
{
    public const int MaxUploads = 64;

    private const string Refusal = "The server is taking too many files at once. Try again when some have ended.";

    /// <summary>From a file's first byte to its answer.</summary>
    public Turns Uploads { get; } = new(MaxUploads, waiting: 0, Refusal);

    public Turns Logs { get; } = new(atOnce: 1, MaxUploads, Refusal);

    /// <summary>Apart from logs, one of which can take minutes.</summary>
    public Turns Results { get; } = new(atOnce: 1, MaxUploads, Refusal);

    public void Dispose()
    {
        Uploads.Dispose();
        Logs.Dispose();
        Results.Dispose();
    }
}
