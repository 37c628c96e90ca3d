using Npgsql;

namespace Headroom.Db.TimeSeries;

/// <summary>The clusters whose deletion has begun. Each is listed until its last sample has gone.</summary>
public static class ClusterDeletions
{
    /// <returns>False if it was listed already.</returns>
    public static async Task<bool> AddAsync(NpgsqlConnection connection, Guid clusterId, CancellationToken cancel)
    {
        const string sql = "INSERT INTO cluster_deletions VALUES ($1) ON CONFLICT DO NOTHING";
        return await connection.ExecuteAsync(sql, [clusterId], cancel) > 0;
    }

    public static Task<List<Guid>> ListAsync(NpgsqlConnection connection, CancellationToken cancel) =>
        connection.ListAsync("SELECT cluster_id FROM cluster_deletions", [], row => row.GetGuid(0), cancel);

    /// <summary>With all that cascades from it, which takes long where there are large counter logs.</summary>
    public static Task DeleteRowAsync(NpgsqlConnection connection, Guid clusterId, CancellationToken cancel) =>
        connection.ExecuteUntimedAsync("DELETE FROM clusters WHERE id = $1", [clusterId], cancel);

    /// <summary>The sample tables have no foreign keys, so the deletion of a cluster's row leaves them.</summary>
    public static async Task DeleteSamplesAsync(NpgsqlConnection connection, Guid clusterId, CancellationToken cancel)
    {
        foreach (var table in SampleTable.NamesByCluster.Append("cluster_deletions"))
        {
            await connection.ExecuteUntimedAsync($"DELETE FROM {table} WHERE cluster_id = $1", [clusterId], cancel);
        }
    }
}
