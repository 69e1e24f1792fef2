#!/bin/sh
# For a new jar or JDK: checks Java, builds the jar if needed, and empties the class-data folder.

root=$1 target=$2 java=$3 cds=$4
jar=$target/dbw.jar
# shellcheck source=dbw-cli/launcher/lock.sh
. "${0%/*}/lock.sh"

fail() {
  echo "dbw: $*"
  exit 1
}

check_java() {
  major=$("$java" -version 2>&1 | sed -n 's/.* version "\(1\.\)\{0,1\}\([0-9]*\).*/\2/p')
  [ "${major:-17}" -ge 17 ] ||
    fail "$java is Java $major. Install a JDK, 17 or newer, and put it on the PATH or in JAVA_HOME."
}

build() {
  command -v mvn >/dev/null ||
    fail "the first start builds dbw, which needs Maven. Install it, and put mvn on the PATH."
  { mkdir -p "$target" 2>/dev/null && [ -w "$target" ]; } ||
    fail "the first start builds dbw, but $target is read-only. Run it once as the folder's owner."
  # A build that was cut short leaves its lock, and perhaps half a jar.
  until
    holder=$(readlink "$target/building") && ! kill -0 "$holder" 2>/dev/null && rm -f "$jar"
    lock "$target/building"
  do
    [ -h "$target/building" ] || fail "cannot create a symbolic link in $target. Run 'mvn package'."
    sleep 1
  done
  if [ ! -f "$jar" ]; then
    echo "dbw: building, on this first start only..."
    if ! log=$(cd "$root" && mvn -B -q -Pquick -pl dbw-cli -am -Dmaven.test.skip=true package 2>&1); then
      rm -f "$jar" "$target/building"
      printf '%s\n' "$log"
      fail "the build failed, for the reason above. It needs a JDK, 17 or newer, and the network."
    fi
  fi
  rm -f "$target/building"
}

check_java
if [ ! -f "$jar" ] || [ -h "$target/building" ]; then
  build
fi

# In a read-only folder dbw runs without an archive.
{ mkdir -p "$cds" && rm -f "$cds"/* && touch -r "$jar" "$cds/stamp"; } 2>/dev/null
exit 0
