using System.Collections.Concurrent;
using System.Globalization;
using Headroom.Proving.Machine;

namespace Headroom.Proving.Witnesses;

internal sealed record DiskActivity(double Iops, double MeanMs);

/// <summary>The kernel's counters of one disk, read as each second begins. See the kernel's block/stat.rst.</summary>
internal sealed class KernelCounters(FaultyDisk disk)
{
    private const int Reads = 0, ReadMs = 3, Writes = 4, WriteMs = 7, InFlight = 8;

    private readonly ConcurrentQueue<Reading> _readings = [];

    public long IosInFlight => ReadFields()[InFlight];

    public async Task WatchAsync(CancellationToken stop)
    {
        while (true)
        {
            await Task.Delay(1000 - Clock.Now.Millisecond, stop);
            var fields = ReadFields();
            _readings.Enqueue(new(Clock.Now, fields[Reads] + fields[Writes], fields[ReadMs] + fields[WriteMs]));
        }
    }

    public DiskActivity During(Period period)
    {
        var first = Nearest(period.From);
        var last = Nearest(period.To);
        var ios = (double)(last.Ios - first.Ios);
        return new(ios / (last.At - first.At).TotalSeconds, (last.WaitedMs - first.WaitedMs) / Math.Max(1, ios));
    }

    /// <summary>The mean latency of each second.</summary>
    public List<double> MeansMs(Period period) =>
    [
        .. Enumerable.Range(0, (int)period.Seconds)
            .Select(second => During(Period.Of(period.From.AddSeconds(second), 1)).MeanMs),
    ];

    private Reading Nearest(DateTimeOffset time) => _readings.MinBy(reading => (reading.At - time).Duration())!;

    private long[] ReadFields()
    {
        var line = File.ReadAllText(Path.Combine(disk.SysFolder, "stat"));
        var words = line.Split(' ', StringSplitOptions.RemoveEmptyEntries);
        return [.. words.Select(word => long.Parse(word, CultureInfo.InvariantCulture))];
    }

    private sealed record Reading(DateTimeOffset At, long Ios, long WaitedMs);
}
