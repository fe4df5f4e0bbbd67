# shellcheck shell=bash
# Sourced by every command: finds or installs the servers, builds a module and runs it.
# Leaves the caller in the project's root. Works in bash 3.2, which macOS has. A command is:
#
#   source "$(dirname "$0")/environment.sh"
#   need_redis                  # or need_redis_binary; need_postgres; need_mysql
#   build_module some-module    # add "test" for its test classes
#   run_main -Xmx1g some.Main "$@"

set -euo pipefail
STARTED_IN=$PWD
cd "$(dirname "${BASH_SOURCE[0]}")/.."
TOOLS=$PWD/.tools

say() { echo "l1l2: $*" >&2; }
fail() { say "$@"; exit 1; }
have() { command -v "$1" >/dev/null; }

# install_from_conda_forge DIRECTORY PACKAGE: installs into .tools/DIRECTORY.
install_from_conda_forge() {
  have micromamba || fail "micromamba is needed to install $2 from conda-forge."
  say "Installing conda-forge's $2 into .tools/$1."
  micromamba create --quiet --yes --root-prefix "$TOOLS/micromamba" --prefix "$TOOLS/$1" \
    --override-channels -c conda-forge "$2" >&2
}

# install_server CONDA_PACKAGE[=VERSION] HOMEBREW_FORMULA DEBIAN_PACKAGE
# conda-forge comes first because it changes nothing outside the checkout.
install_server() {
  if have micromamba; then
    install_from_conda_forge "${1%%=*}" "$1"
  elif have brew; then
    say "Installing Homebrew's $2."
    brew install "$2" >&2
  elif have apt-get; then
    say "Installing Debian's $3, which may also start it as a system service."
    local as_root=(env DEBIAN_FRONTEND=noninteractive)
    [[ $EUID == 0 ]] || as_root=(sudo "${as_root[@]}")
    "${as_root[@]}" apt-get update -qq >&2
    "${as_root[@]}" apt-get install -qq -y --no-install-recommends "$3" >&2
  else
    fail "Found no micromamba, brew or apt-get to install $1 with. Put it on the PATH."
  fi
}

# need_redis_binary: for Sentinel, Cluster and TLS, which do not run in a container.
need_redis_binary() {
  if ! find_redis; then
    say "redis-server is not on the PATH."
    install_server redis-server redis redis-server
    find_redis || fail "redis-server is still missing after its installation."
  fi
}

# need_redis: for a standalone server, which Testcontainers can provide.
need_redis() {
  if ! find_redis && have docker && docker info >/dev/null 2>&1; then
    say "redis-server is not on the PATH, so Redis will run in Docker."
  else
    need_redis_binary
  fi
}

# export_program VARIABLE DIRECTORIES NAME...: exports the variable as an absolute path. Unless it
# is set, that is the first of the programs found on the PATH or in the directories.
export_program() {
  local variable=$1 chosen=${!1:-} directories=$2 name found=
  if [[ -n $chosen ]]; then
    found=$(cd "$STARTED_IN" && command -v "$chosen") ||
      fail "$variable is $chosen, which is not a program."
    [[ $found == /* ]] || found=$STARTED_IN/$found
  else
    for name in "${@:3}"; do
      found=$(PATH=$PATH:$directories command -v "$name") && break
    done
    [[ -n $found ]] || return 1
  fi
  export "$variable=$found"
}

find_redis() { export_program L1L2_REDIS_SERVER "$TOOLS/redis-server/bin" redis-server; }

# need_mysql: MySQL 8 from conda-forge or Homebrew, or MariaDB, which Debian has in its place.
need_mysql() {
  if ! find_mysql; then
    say "Neither MySQL's nor MariaDB's server is installed."
    install_server mysql-server=8 mysql@8.4 mariadb-server-core
    find_mysql || fail "MySQL is still missing after its installation."
  fi
}

find_mysql() {
  local homebrew=/opt/homebrew/opt/mysql@8.4/bin:/usr/local/opt/mysql@8.4/bin
  export_program L1L2_MYSQL_SERVER "$TOOLS/mysql-server/bin:/usr/sbin:$homebrew" mysqld mariadbd
}

need_postgres() {
  if ! find_postgres; then
    say "PostgreSQL's server is not installed."
    install_server postgresql postgresql@17 postgresql
    find_postgres || fail "PostgreSQL is still missing after its installation."
  fi
}

# Looks where PostgresServer does, and in .tools, which it adds to the PATH.
find_postgres() {
  local bin
  have postgres && have initdb && return
  for bin in /usr/lib/postgresql/*/bin {/opt/homebrew,/usr/local}/opt/postgresql*/bin \
    "${CONDA_PREFIX:-$TOOLS}/bin" "$TOOLS/postgresql/bin"; do
    if [[ -x $bin/postgres && -x $bin/initdb ]]; then
      export PATH=$PATH:$bin
      return
    fi
  done
  return 1
}

# build_module MODULE [test]: compiles the module and those it needs, without lint and without
# installing, and sets MODULE_CLASSPATH. With "test", that includes test classes and libraries.
build_module() {
  local phase=compile scope=runtime classes=$PWD/$1/target/classes
  if [[ ${2:-} == test ]]; then
    phase=test-compile scope=test classes=$PWD/$1/target/test-classes:$classes
  fi
  say "Building $1."
  # In one invocation with the compilation, Maven resolves sibling modules to their target/classes.
  mvn -B -q -Dquick -pl "$1" -am "$phase" dependency:build-classpath \
    -DincludeScope="$scope" -Dmdep.outputFile="target/$scope.classpath" >&2
  MODULE_CLASSPATH=$classes:$(<"$1/target/$scope.classpath")
}

# run_main [JVM_OPTION...] CLASS [ARGUMENT...]: runs a class of the module that was built last.
run_main() {
  "${JAVA_HOME:+$JAVA_HOME/bin/}java" -cp "$MODULE_CLASSPATH" "$@"
}
