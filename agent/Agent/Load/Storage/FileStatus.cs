using System.Runtime.InteropServices;

namespace Headroom.Agent.Load.Storage;

/// <summary>The fields of statx(2) that .NET does not give. The layout is the same on every architecture.</summary>
[StructLayout(LayoutKind.Explicit, Size = 256)]
internal readonly partial struct FileStatus
{
    private const int CurrentDirectory = -100;
    private const uint BasicFields = 0x7ff;
    private const int BlockBytes = 512;

    [FieldOffset(48)]
    private readonly long _blocks;

    [FieldOffset(136)]
    private readonly uint _deviceMajor;

    [FieldOffset(140)]
    private readonly uint _deviceMinor;

    public long AllocatedBytes => _blocks * BlockBytes;

    /// <summary>Of the device that holds the file, such as 8:1.</summary>
    public string DeviceNumber => $"{_deviceMajor}:{_deviceMinor}";

    /// <summary>Null if the file is not there, or the system will not say.</summary>
    public static FileStatus? Of(string path)
    {
        try
        {
            return Statx(CurrentDirectory, path, 0, BasicFields, out var status) == 0 ? status : null;
        }
        catch (EntryPointNotFoundException)
        {
            // The C library is older than glibc 2.28.
            return null;
        }
    }

    [LibraryImport("libc", EntryPoint = "statx", StringMarshalling = StringMarshalling.Utf8)]
    private static partial int Statx(int directory, string path, int flags, uint fields, out FileStatus status);
}
