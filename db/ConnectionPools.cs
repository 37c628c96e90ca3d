using Npgsql;

namespace Headroom.Db;

/// <summary>Keeps the connections of agents and background work apart from those that people can use up.</summary>
public sealed class ConnectionPools(NpgsqlDataSource reserved, NpgsqlDataSource forPeople)
{
    private static readonly AsyncLocal<bool> IsForPerson = new();

    public NpgsqlDataSource Reserved => reserved;

    public NpgsqlDataSource ForPeople => forPeople;

    /// <summary>The pool of whoever the running code works for.</summary>
    public NpgsqlDataSource Current => IsForPerson.Value ? forPeople : reserved;

    /// <summary>Runs work, and all that it starts, on people's connections.</summary>
    public static async Task RunForPersonAsync(Func<Task> work)
    {
        IsForPerson.Value = true;
        await work();
    }
}
