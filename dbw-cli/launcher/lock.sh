# shellcheck shell=sh
# A lock is a symbolic link to its holder's process id: made atomically, and stale after a kill.

# Takes the lock $1, or fails if a live process holds it.
lock() {
  holder=$(readlink "$1")
  if [ -n "$holder" ] && ! kill -0 "$holder" 2>/dev/null; then
    rm -f "$1"
  fi
  ln -s $$ "$1" 2>/dev/null
}
