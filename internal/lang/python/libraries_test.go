package python_test

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/sextant-nav/sextant/internal/testkit"
	"github.com/sextant-nav/sextant/internal/tool"
)

const shop = `
-- requirements.txt --
django==5.1.4
httpx==0.28.1
requests==2.32.3
sqlalchemy==2.0.36
pytest==8.3.4
asyncpg==0.32.0
motor==3.7.1
psycopg==3.3.11
redis==8.2.1
-- shop.py --
import asyncio
import pathlib
import sqlite3
import subprocess

import httpx
import requests
from sqlalchemy import text
from sqlalchemy.orm import Session

TABLE = "orders"


async def checkout(session: Session, client: httpx.AsyncClient, id):
    if id < 0:
        raise ValueError("negative")
    try:
        session.execute(text(f"UPDATE {TABLE} SET paid = 1"))
        sqlite3.connect("shop.db").execute("SELECT 1")
        await client.post(f"https://pay.example/charges/{id}")
        requests.get("https://pay.example/rates")
        asyncio.create_task(mail())
    except OSError as cause:
        raise RuntimeError("failed") from cause
    finally:
        pathlib.Path("shop.log").write_text("done")


async def mail():
    subprocess.run(["sendmail", "-t"])


def price():
    return 1
-- stores.py --
import asyncpg
import motor.motor_asyncio
import psycopg
import pymongo
import redis


async def sweep(a: psycopg.Connection, b: asyncpg.Pool, c: motor.motor_asyncio.AsyncIOMotorCollection, d: pymongo.MongoClient, e: redis.Redis):
    a.cursor().execute("DELETE FROM carts")
    await b.fetchrow("SELECT 2")
    await c.find_one({})
    d["shop"]["carts"].insert_one({})
    e.hget("carts", "a")
-- models.py --
from django.db import models


class Order(models.Model):
    def close(self):
        Order.objects.filter(open=True)
        self.save()
-- tests/test_shop.py --
import pytest

import shop


class TestPrice:
    @pytest.mark.parametrize("n", [1, 2])
    def test_price(self, n):
        assert shop.price() == 1


def test_other():
    raise AssertionError
`

// TestInstalledLibraries holds the table of effects, and the commands of impact, to the libraries themselves.
func TestInstalledLibraries(t *testing.T) {
	testkit.NeedsServers(t)
	root := testkit.Project(t, shop)
	python := testkit.PythonEnvironment(t, root)
	w := testkit.Open(t, root)
	for symbol, steps := range map[string][]string{
		"checkout": {
			`error thrown: ValueError("negative")`, "db Session.execute `UPDATE orders SET paid = 1`", "db Connection.execute `SELECT 1`",
			"awaited http AsyncClient.post `https://pay.example/charges/{id}`", "http get `https://pay.example/rates`",
			"spawned mail", "process run `sendmail -t`", `error wrapped: RuntimeError("failed")`, "deferred file Path.write_text",
		},
		"sweep": {
			"db Cursor.execute `DELETE FROM carts`", "db Pool.fetchrow `SELECT 2`", "Collection.find_one", "db Collection.insert_one", "db HashCommands.hget",
		},
		"Order.close": {"db Manager.filter", "db Model.save"},
	} {
		got := w.Text("show", tool.Args{"symbol": symbol, "behaviour": true})
		if missing := slices.DeleteFunc(steps, func(step string) bool { return strings.Contains(got, step) }); len(missing) > 0 {
			t.Errorf("want %q in\n%s", missing, got)
		}
	}

	var impact struct{ Commands []string }
	w.JSON("impact", tool.Args{"symbol": "price"}, &impact)
	cmd := exec.CommandContext(t.Context(), "sh", "-c", strings.Join(impact.Commands, " && "))
	cmd.Dir = root
	cmd.Env = append(cmd.Environ(), "PATH="+filepath.Dir(python), "PYTHONDONTWRITEBYTECODE=1")
	if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), "2 passed in") {
		t.Errorf("%q: %v\n%s", impact.Commands, err, out)
	}
}
