package effects

import (
	"testing"

	"github.com/sextant-nav/sextant/index/fact"
)

// TestLibraries holds the IDs that libraries' symbols have, and their namesakes with no effect.
func TestLibraries(t *testing.T) {
	for want, ids := range map[Kind][]fact.ID{
		DB: {
			"go github.com/jackc/pgx/v5/pgxpool Pool.Query", "go gorm.io/gorm DB.First", "go gorm.io/gorm ExecInterface.Find",
			"go github.com/redis/go-redis/v9 cmdable.Get", "go go.mongodb.org/mongo-driver/v2/mongo Collection.FindOne",
			"rust sqlx_core::query Query::fetch_one", "rust diesel::query_dsl RunQueryDsl::load", "rust redis::commands TypedCommands::get",
			"typescript @types/pg/index.d.ts ClientBase.query", "typescript postgres/types/index.d.ts postgres.ISql.unsafe",
			"typescript mysql2/typings/mysql/lib/protocol/sequences/promise/ExecutableBase.d.ts ExecutableBase.execute",
			"typescript @types/better-sqlite3/index.d.ts BetterSqlite3.Statement.all", "typescript sqlite StatementSync.run",
			"typescript knex/types/index.d.ts Knex.QueryInterface.insert", "typescript drizzle-orm/pg-core/db.d.ts PgDatabase.select",
			"typescript kysely/dist/esm/query-builder/select-query-builder.d.ts SelectQueryBuilder.execute",
			"typescript typeorm/query-builder/UpdateQueryBuilder.d.ts UpdateQueryBuilder.execute",
			"typescript sequelize/types/model.d.ts Model.findAll", "typescript mongodb/mongodb.d.ts Collection.findOne",
			"typescript mongoose Document.save", "typescript ioredis/built/utils/RedisCommander.d.ts RedisCommander.get",
			"typescript @redis/client/dist/lib/commands/index.d.ts _default.get",
		},
		HTTP: {
			"go github.com/go-resty/resty/v2 Request.Get", "go github.com/valyala/fasthttp LBClient.Do",
			"typescript axios/index.d.ts axios", "typescript axios/index.d.ts Axios.post", "typescript ky/distribution/types/ky.d.ts KyInstance.get",
			"typescript got get", "typescript got/dist/source/index.d.ts got", "typescript superagent get", "typescript undici/types/api.d.ts request",
			"typescript @types/node-fetch/index.d.ts fetch", "typescript ofetch/dist/index.d.mts ofetch",
		},
		File:    {"go github.com/spf13/afero OsFs.Create", "rust tempfile Builder::tempdir", "typescript @types/fs-extra/index.d.ts readJsonSync"},
		Process: {"typescript execa/types/methods/script.d.ts $", "typescript @types/cross-spawn/index.d.ts spawn.sync"},
		"": {
			"go github.com/gocql/gocql Iter.Scan", "go github.com/redis/go-redis/v9 LocalCache.Get", "rust tempfile Builder::new",
			"rust ureq::cookies CookieJar::get", "typescript axios/index.d.ts AxiosInstance.create", "typescript axios/index.d.ts AxiosHeaders.get",
			"typescript kysely/dist/esm/query-builder/select-query-builder.d.ts SelectQueryBuilder.select",
		},
	} {
		for _, id := range ids {
			if got := Of(id); got != want {
				t.Errorf("%s has the effect %q, want %q", id, got, want)
			}
		}
	}
}
