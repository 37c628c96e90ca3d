namespace Headroom.Proving;

/// <summary>The real clock, which the server shares: a real fault takes real time.</summary>
internal static class Clock
{
    public static DateTimeOffset Now => DateTimeOffset.UtcNow;

    public static double SecondsSince(DateTimeOffset time) => (Now - time).TotalSeconds;
}

internal readonly record struct Period(DateTimeOffset From, DateTimeOffset To)
{
    public double Seconds => (To - From).TotalSeconds;

    /// <summary>The parameters of a route that takes a range.</summary>
    public string Query => $"from={From.UtcDateTime:s}Z&to={To.UtcDateTime:s}Z";

    public static Period Since(DateTimeOffset from) => new(from, Clock.Now);

    public static Period Of(DateTimeOffset from, double seconds) => new(from, from.AddSeconds(seconds));

    public static DateTimeOffset StartOfMinute(DateTimeOffset time) =>
        time.AddTicks(-(time.Ticks % TimeSpan.TicksPerMinute));

    /// <summary>Longer at both ends, or shorter with a negative number.</summary>
    public Period Widened(double seconds) => new(From.AddSeconds(-seconds), To.AddSeconds(seconds));

    public Period WholeMinutes() => new(StartOfMinute(From), StartOfMinute(To).AddMinutes(1));

    public bool Contains(DateTimeOffset time) => From <= time && time <= To;

    public bool Contains(Period other) => Contains(other.From) && Contains(other.To);

    public override string ToString() => $"{From:HH:mm:ss}-{To:HH:mm:ss}";
}
