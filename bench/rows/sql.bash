# SPDX-License-Identifier: BSD-3-Clause
# shellcheck shell=bash
# SQL on a million contexts and ten million samples, in 256 threads.

make_database --contexts 1e6 --ranks 64 --threads 4 --samples 1e7 db
mkdir imported
ln db/experiment.xml imported
hpcview query db 'SELECT ts, utid, cpu, context_id, metric, value FROM sample' --format csv \
    --time-limit 0 2>>log |
    sqlite3 plain.db 'PRAGMA journal_mode = OFF' 'PRAGMA synchronous = OFF' \
        'CREATE TABLE sample(ts INT, utid INT, cpu INT, context_id INT, metric TEXT, value REAL)' \
        '.import --csv --skip 1 /dev/stdin sample' >/dev/null

ours() {
    milliseconds hpcview query "$database" "$sql"
}

xmllint_sax() {
    milliseconds xmllint --sax --noout db/experiment.xml
}

sqlite3_table() {
    milliseconds sqlite3 plain.db "$sql"
}

sql='SELECT name, exclusive FROM function_cost ORDER BY exclusive DESC LIMIT 10'
database=db
ratio 'top ten of a million contexts' 0.2 5 ms ours xmllint_sax
database=imported
ratio '  from the XML alone' 1.5 11 ms ours xmllint_sax
assert_equal "$(query imported "$sql" 2>>log)" "$(query db "$sql" 2>>log)" 'the top ten'

database=db
sql='SELECT utid, sum(value) FROM sample GROUP BY utid'
ratio 'ten million samples, summed by thread' 1 1 ms ours sqlite3_table
sql='SELECT context_id, sum(value) FROM sample GROUP BY context_id ORDER BY 2 DESC, 1 LIMIT 10'
ratio '  by context' 1 1 ms ours sqlite3_table
assert_equal "$(query db "$sql" 2>>log | head -n 1)" \
    "$(sqlite3 plain.db 'SELECT context_id FROM sample GROUP BY 1 ORDER BY sum(value) DESC LIMIT 1')" \
    'the hottest context'
rm -r db imported plain.db
