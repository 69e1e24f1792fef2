#!/bin/sh
# Makes the class-data archive that speeds up dbw's start, in the background.
#
# Each run lists the classes it loads in run.USE.PID. This adds the lists of finished runs to those
# seen before, and archives them all. For each use it goes on until several runs have shown rows,
# so the archive fits what this user does, and not only the --help that came first.

java=$1 jar=$2 cds=$3
enough_watches=3
# shellcheck source=dbw-cli/launcher/lock.sh
. "${0%/*}/lock.sh"

cd "$cds" && lock lock || exit 0
trap 'rm -f lock "new.$$" "jsa.$$" "stamp.$$"' EXIT
rm -f new.* jsa.* stamp.*
touch -r "$jar" "stamp.$$"
touch classes watches

for run in run.*; do
  if [ -f "$run" ] && ! kill -0 "${run##*.}" 2>/dev/null; then
    use=${run%.*}
    use=${use#run.}
    case $use in url | config) sign=Row ;; *) sign=Database ;; esac
    grep -Eq "^com/dbw/$sign( |\$)" "$run" && echo "$use" >>watches
    # A kill may have cut the last line. Ids hold within one list, and only the classes of
    # other loaders, which have a source, need them.
    sed -e '$d' -e '/^#/d' -e '/ source: /d' -e 's/ id: [0-9]*$//' "$run" |
      awk '!seen[$0]++' classes - >"new.$$" && mv "new.$$" classes
    rm -f "$run"
  fi
done

if [ -s watches ] && ! cmp -s classes archived; then
  # Under another name first, since half an archive would crash the JVM. It gets the jar's time,
  # by which the launcher knows that the two belong together.
  "$java" -Xshare:dump -XX:-UsePerfData -XX:SharedClassListFile=classes \
    "-XX:SharedArchiveFile=jsa.$$" -cp "$jar" &&
    touch -r "stamp.$$" "jsa.$$" && mv -f "jsa.$$" dbw.jsa
  cp classes archived
fi

sort watches | uniq -c | while read -r count use; do
  [ "$count" -lt $enough_watches ] || touch "complete.$use"
done
