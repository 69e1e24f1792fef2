#!/bin/sh
# Makes the class-data archive that speeds up dbw's start, in the background.
#
# Each run lists the classes it loads in run.KIND.PID. This adds the lists of finished runs to those
# seen before, and archives them all. A kind of command is complete once three of its runs have
# reached a database, so that the archive does not only fit the --help that came first.

java=$1 jar=$2 cds=$3
enough_runs=3
# shellcheck source=dbw-cli/launcher/lock.sh
. "${0%/*}/lock.sh"

cd "$cds" && lock lock || exit 0
trap 'rm -f lock "new.$$" "jsa.$$" "stamp.$$"' EXIT
rm -f new.* jsa.* stamp.*
touch -r "$jar" "stamp.$$"
touch classes counted

for run in run.*; do
  if [ -f "$run" ] && ! kill -0 "${run##*.}" 2>/dev/null; then
    kind=${run%.*}
    kind=${kind#run.}
    case $kind in url | config) marker=Row ;; *) marker=Database ;; esac
    grep -Eq "^com/dbw/$marker( |\$)" "$run" && echo "$kind" >>counted
    # Drops the last line, which a kill may have cut, and the ids, which hold only within one list.
    # The classes of other loaders (those with a source) need ids, so they go too.
    sed -e '$d' -e '/^#/d' -e '/ source: /d' -e 's/ id: [0-9]*$//' "$run" |
      awk '!seen[$0]++' classes - >"new.$$" && mv "new.$$" classes
    rm -f "$run"
  fi
done

if [ -s counted ] && ! cmp -s classes archived; then
  # The archive gets the jar's time, by which the launcher knows that the two belong together,
  # and a checksum, by which it knows that the file is whole.
  "$java" -Xshare:dump -XX:-UsePerfData -XX:SharedClassListFile=classes \
    "-XX:SharedArchiveFile=jsa.$$" -cp "$jar" &&
    touch -r "stamp.$$" "jsa.$$" && rm -f dbw.jsa && cksum <"jsa.$$" >checksum && {
    sync "jsa.$$" # else a power cut could damage the file after the launcher has checked it
    mv -f "jsa.$$" dbw.jsa
  }
  cp classes archived
fi

sort counted | uniq -c | while read -r count kind; do
  [ "$count" -lt $enough_runs ] || touch "complete.$kind"
done
