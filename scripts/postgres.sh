#!/usr/bin/env bash
# Runs a command beside a throwaway PostgreSQL server on loopback, and removes the server afterwards.
#
# The command finds a superuser's URL in STILLSO_TEST_POSTGRES, and in STILLSO_TEST_POSTGRES_RESTART a program that
# crashes the server and brings it back.
set -euo pipefail
source "$(dirname "$0")/tools.sh"
need_postgres

folder=$(mktemp -d /tmp/stillso-postgres.XXXXXX)
port=$(python3 -c 'import socket; s = socket.create_server(("127.0.0.1", 0)); print(s.getsockname()[1])')
password=$(python3 -c 'import secrets; print(secrets.token_hex(12))')
echo "$password" > "$folder/password"

# PostgreSQL refuses to run as root.
as_owner=""
if [ "$(id -u)" = 0 ]; then
  chown -R nobody "$folder"
  as_owner="runuser -u nobody --"
fi
control="$as_owner '$(command -v pg_ctl)' -D '$folder/data' -l '$folder/log' -s -w"
printf '#!/bin/sh\ncd / && exec %s -m immediate restart\n' "$control" > "$folder/restart"
chmod +x "$folder/restart"

stop() {
  (cd / && eval "$control -m immediate stop") || true
  rm -rf "$folder"
}
trap stop EXIT

(
  cd /
  $as_owner "$(command -v initdb)" -D "$folder/data" -U stillso --pwfile "$folder/password" -A scram-sha-256 \
    -E UTF8 --no-locale --no-sync > /dev/null
  printf "listen_addresses = '127.0.0.1'\nport = %s\nunix_socket_directories = ''\n" "$port" \
    >> "$folder/data/postgresql.conf"
  eval "$control start" || { cat "$folder/log" >&2; exit 1; }
)

export STILLSO_TEST_POSTGRES="postgres://stillso:$password@127.0.0.1:$port/postgres"
export STILLSO_TEST_POSTGRES_RESTART="$folder/restart"
"$@"
