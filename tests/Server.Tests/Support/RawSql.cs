using Npgsql;

namespace Headroom.Server.Tests.Support;

internal static class RawSql
{
    /// <summary>Puts the database in a state that no request can.</summary>
    public static async Task ExecuteAsync(this TestServer server, string sql)
    {
        await using var command = server.Get<NpgsqlDataSource>().CreateCommand(sql);
        await command.ExecuteNonQueryAsync();
    }
}
