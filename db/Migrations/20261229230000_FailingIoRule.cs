using Microsoft.EntityFrameworkCore.Infrastructure;
using Microsoft.EntityFrameworkCore.Migrations;

namespace Headroom.Db.Migrations;

/// <summary>Gives each cluster that exists the rule on failing I/O that a new one starts with.</summary>
[DbContext(typeof(HeadroomDb))]
[Migration("20261229230000_FailingIoRule")]
public sealed class FailingIoRule : Migration
{
    protected override void Up(MigrationBuilder migrationBuilder)
    {
        // Rules now go back over recent seconds, but never to before their last change. What fired there has been told.
        migrationBuilder.Sql("""
            UPDATE rules SET changed_at = now() WHERE definition_json::json #>> '{value,kind}' IN ('latency', 'stall')
            """);
        // Whoever is told of a cluster's stalls is told of its failures too.
        migrationBuilder.Sql("""
            INSERT INTO rules (id, cluster_id, changed_at, definition_json)
            SELECT gen_random_uuid(), clusters.id, now(), json_build_object('version', 1, 'value', json_build_object(
                'name', 'Failing I/O', 'kind', 'errors', 'severity', 'critical', 'enabled', true, 'match', '[]'::json,
                'forSeconds', 0, 'clearSeconds', 60, 'maintenanceSeconds', 3600,
                'webhookIds', (
                    SELECT coalesce(json_agg(DISTINCT webhook), '[]')
                    FROM rules, json_array_elements_text(definition_json::json #> '{value,webhookIds}') webhook
                    WHERE cluster_id = clusters.id AND definition_json::json #>> '{value,kind}' = 'stall')))::text
            FROM clusters
            """);
    }

    protected override void Down(MigrationBuilder migrationBuilder) =>
        migrationBuilder.Sql("DELETE FROM rules WHERE definition_json::json #>> '{value,kind}' = 'errors'");
}
