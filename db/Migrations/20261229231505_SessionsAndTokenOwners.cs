using System;
using Microsoft.EntityFrameworkCore.Migrations;

#nullable disable

namespace Headroom.Db.Migrations
{
    /// <inheritdoc />
    public partial class SessionsAndTokenOwners : Migration
    {
        /// <inheritdoc />
        protected override void Up(MigrationBuilder migrationBuilder)
        {
            migrationBuilder.AddColumn<DateTimeOffset>(
                name: "failing_since",
                table: "webhooks",
                type: "timestamp with time zone",
                nullable: true);

            migrationBuilder.AddColumn<string>(
                name: "failure",
                table: "webhooks",
                type: "text",
                nullable: true);

            migrationBuilder.AddColumn<Guid>(
                name: "owner_id",
                table: "tokens",
                type: "uuid",
                nullable: true);

            migrationBuilder.CreateTable(
                name: "sessions",
                columns: table => new
                {
                    id = table.Column<Guid>(type: "uuid", nullable: false),
                    user_id = table.Column<Guid>(type: "uuid", nullable: false),
                    expires_at = table.Column<DateTimeOffset>(type: "timestamp with time zone", nullable: false)
                },
                constraints: table =>
                {
                    table.PrimaryKey("pk_sessions", x => x.id);
                    table.ForeignKey(
                        name: "fk_sessions_users_user_id",
                        column: x => x.user_id,
                        principalTable: "users",
                        principalColumn: "id",
                        onDelete: ReferentialAction.Cascade);
                });

            migrationBuilder.CreateIndex(
                name: "ix_tokens_owner_id",
                table: "tokens",
                column: "owner_id");

            migrationBuilder.CreateIndex(
                name: "ix_sessions_user_id",
                table: "sessions",
                column: "user_id");

            migrationBuilder.AddForeignKey(
                name: "fk_tokens_users_owner_id",
                table: "tokens",
                column: "owner_id",
                principalTable: "users",
                principalColumn: "id",
                onDelete: ReferentialAction.Cascade);

            migrationBuilder.Sql(FindOwners);
        }

        // Until now a token knew only its maker's name: a person's, or "token NAME". The audit log says who made each
        // token, also one that is gone. Names of tokens need not be unique, so of several possible makers the one
        // with the fewest rights counts. Kind 0 is an API token, and role 2 is admin.
        private const string FindOwners = """
            CREATE TEMPORARY TABLE makers AS
            WITH RECURSIVE chain (token_id, name, at) AS (
                SELECT id, created_by, created_at FROM tokens
                UNION
                SELECT chain.token_id, made.actor, made.at
                FROM chain JOIN audit_log made
                    ON made.action = 'token.create' AND made.summary = 'Made the admin API ' || chain.name || '.'
                    AND made.at <= chain.at
            )
            SELECT DISTINCT ON (chain.token_id) chain.token_id, chain.name, users.id AS user_id, users.role
            FROM chain LEFT JOIN users
                ON users.user_name = chain.name AND users.created_at <= chain.at
                AND NOT EXISTS (
                    SELECT FROM audit_log removal
                    WHERE removal.action = 'user.delete' AND removal.summary = 'Removed ' || chain.name || '.'
                        AND removal.at > chain.at)
            WHERE users.id IS NOT NULL
                OR (chain.name NOT LIKE 'token %' AND chain.name NOT IN ('HEADROOM_ADMIN_TOKEN', 'command line'))
            ORDER BY chain.token_id, users.role NULLS FIRST, chain.at DESC;

            WITH revoked AS (
                DELETE FROM tokens USING makers
                WHERE tokens.id = makers.token_id AND (makers.user_id IS NULL OR (tokens.kind <> 0 AND makers.role < 2))
                RETURNING makers.name AS maker,
                    CASE kind WHEN 0 THEN 'the API token ' || tokens.name WHEN 1 THEN 'an enrolment token' ELSE 'a password link' END AS what
            )
            INSERT INTO audit_log (at, actor, action, summary)
            SELECT now(), 'headroom', 'token.revoke', format('Revoked %s, since no admin is named %s any more.', what, maker)
            FROM revoked;

            INSERT INTO audit_log (at, actor, action, summary)
            SELECT now(), 'headroom', 'token.lower', format('Lowered the API token %s to the role of %s.', tokens.name, makers.name)
            FROM tokens JOIN makers ON tokens.id = makers.token_id
            WHERE tokens.role > makers.role;

            UPDATE tokens SET owner_id = makers.user_id, role = least(tokens.role, makers.role)
            FROM makers WHERE tokens.id = makers.token_id;

            DROP TABLE makers;
            """;

        /// <inheritdoc />
        protected override void Down(MigrationBuilder migrationBuilder)
        {
            migrationBuilder.DropForeignKey(
                name: "fk_tokens_users_owner_id",
                table: "tokens");

            migrationBuilder.DropTable(
                name: "sessions");

            migrationBuilder.DropIndex(
                name: "ix_tokens_owner_id",
                table: "tokens");

            migrationBuilder.DropColumn(
                name: "failing_since",
                table: "webhooks");

            migrationBuilder.DropColumn(
                name: "failure",
                table: "webhooks");

            migrationBuilder.DropColumn(
                name: "owner_id",
                table: "tokens");
        }
    }
}
