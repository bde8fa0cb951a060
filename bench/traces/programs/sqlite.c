/* SQLite fills, indexes, joins and groups tables in memory. */
#include <sqlite3.h>
#include <stddef.h>

static const char script[] =
    "create table item(id integer primary key, owner int, name text, price real);"
    "with recursive n(i) as (select 1 union all select i + 1 from n where i < 20000)"
    "  insert into item select i, i * 7919 % 3000, printf('item %x', i * 2654435761 % 65536),"
    "  i * 31 % 1000 / 10.0 from n;"
    "create index by_owner on item(owner);"
    "create index by_name on item(name);"
    "select owner, count(*), avg(price) from item group by owner order by 3;"
    "select count(*) from item a join item b on a.owner = b.owner where a.name like '%a%';"
    "update item set name = upper(name) where id % 3 = 0;"
    "delete from item where price > 60;";

int main(void) {
    sqlite3 *database = NULL;
    return sqlite3_open(":memory:", &database) ||
           sqlite3_exec(database, script, NULL, NULL, NULL) || sqlite3_close(database);
}
