using Microsoft.EntityFrameworkCore.Infrastructure;
using Microsoft.EntityFrameworkCore.Migrations;

namespace Headroom.Db.Migrations;

/// <summary>Tables that only SQL reaches: the time that servers have seen pass, and deletions under way.</summary>
[DbContext(typeof(HeadroomDb))]
[Migration("20261229231000_ClockAndDeletions")]
public sealed class ClockAndDeletions : Migration
{
    private const string AlterLogOwner =
        "ALTER TABLE counter_logs ALTER CONSTRAINT fk_counter_logs_clusters_cluster_id";

    protected override void Up(MigrationBuilder migrationBuilder)
    {
        // The last word from an agent stands for the last reading, unless a wrong clock dated it in the future.
        migrationBuilder.Sql("""
            CREATE TABLE clock (
                id integer PRIMARY KEY DEFAULT 1 CHECK (id = 1),
                seen_until bigint,
                gap_starts bigint[] NOT NULL DEFAULT '{}',
                gap_ends bigint[] NOT NULL DEFAULT '{}',
                machine_error interval NOT NULL DEFAULT '0');
            INSERT INTO clock (seen_until)
            SELECT extract(epoch FROM max(last_seen_at))::bigint FROM nodes WHERE last_seen_at <= now();

            CREATE TABLE cluster_deletions (cluster_id uuid PRIMARY KEY)
            """);
        // Checked at once, it would lock the cluster's row for as long as a log takes to store.
        migrationBuilder.Sql($"{AlterLogOwner} DEFERRABLE INITIALLY DEFERRED");
    }

    protected override void Down(MigrationBuilder migrationBuilder) =>
        migrationBuilder.Sql($"DROP TABLE clock, cluster_deletions; {AlterLogOwner} NOT DEFERRABLE");
}
