using Microsoft.EntityFrameworkCore.Infrastructure;
using Microsoft.EntityFrameworkCore.Migrations;

namespace Headroom.Db.Migrations;

/// <summary>The table of <see cref="ScrapedCounters"/>, which is outside EF Core's model.</summary>
[DbContext(typeof(HeadroomDb))]
[Migration("20261229232500_ScrapedCounters")]
public sealed class ScrapedCountersTable : Migration
{
    protected override void Up(MigrationBuilder migrationBuilder) => migrationBuilder.Sql("""
        CREATE TABLE scraped_counters (
            cluster_id uuid NOT NULL REFERENCES clusters ON DELETE CASCADE,
            layer smallint NOT NULL,
            with_entities boolean NOT NULL,
            until bigint NOT NULL,
            totals bytea NOT NULL,
            PRIMARY KEY (cluster_id, layer, with_entities)
        );
        """);

    protected override void Down(MigrationBuilder migrationBuilder) =>
        migrationBuilder.Sql("DROP TABLE scraped_counters;");
}
