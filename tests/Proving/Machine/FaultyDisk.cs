namespace Headroom.Proving.Machine;

/// <summary>A loop device on the file that faulty-disk.c serves.</summary>
internal sealed class FaultyDisk
{
    /// <summary>What the agent knows it as.</summary>
    public const string Name = "sda";

    private static readonly string Program = Path.Combine(Checkout.Root, ".build/faulty-disk");

    private readonly ChildProcess _process;
    private readonly string _folder;
    private int _commands;

    private FaultyDisk(ChildProcess process, string folder)
    {
        _process = process;
        _folder = folder;
    }

    /// <summary>Such as /dev/loop3.</summary>
    public string Device { get; private set; } = "";

    public string SysFolder => $"/sys/devices/virtual/block/{Path.GetFileName(Device)}";

    public string DiskStatsFile => Path.Combine(_folder, "diskstats");

    public static async Task<FaultyDisk> AttachAsync(string folder, Cleanup cleanup)
    {
        var process = cleanup.Own(Shell.StartUrgent(Program, [folder]));
        cleanup.Add(async () =>
        {
            process.Input.Close();
            await process.ExitAsync();
        });
        await process.WaitForAsync("ready\n");

        // Without direct I/O, a loop device serves one request at a time.
        const string attach = """device=$(losetup --find --show --direct-io=on "$1/disk"); echo "$device" """;
        var loop = cleanup.Own(await Undoable.DoAsync(attach, """losetup --detach "$device" """, folder));
        var disk = new FaultyDisk(process, folder) { Device = loop.Output };
        await disk.SendAsync($"device {Path.GetFileName(disk.Device)}");
        return disk;
    }

    public Task SetLatencyAsync(int milliseconds) => SendAsync($"latency {milliseconds * 1000}");

    public Task SlowOneInAsync(int ios, int milliseconds) => SendAsync($"slow {ios} {milliseconds * 1000}");

    public Task HangAsync() => SendAsync("hang");

    public Task FailAsync() => SendAsync("fail");

    public Task WorkAsync() => SendAsync("work");

    private async Task SendAsync(string command)
    {
        await _process.Input.WriteLineAsync(command);
        _commands++;
        await _process.WaitForAsync($"done {_commands}\n");
    }
}
