namespace Headroom.Proving.Machine;

internal static class Shell
{
    /// <summary>
    /// Starts a program that lies on an I/O's path, ahead of other work, which would otherwise pass for slow storage.
    /// Where Linux shares the processors between sessions, it takes a session of its own to get ahead.
    /// </summary>
    public static ChildProcess StartUrgent(string program, IEnumerable<string> arguments) =>
        new("setsid", ["nice", "-n", "-10", program, .. arguments], withInput: true);

    /// <exception cref="InvalidOperationException">The program failed.</exception>
    public static async Task<string> RunAsync(string program, params string[] arguments)
    {
        var (exitCode, output) = await ChildProcess.RunAsync(program, arguments);
        if (exitCode == 0) return output;
        throw new InvalidOperationException($"{program} {string.Join(' ', arguments)} failed: {output}");
    }
}
