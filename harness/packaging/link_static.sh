#!/bin/sh
# link_static.sh COMMAND...
# Runs a static link. glibc warns of every call that may load a shared library at run time, and such
# a call would break the tarball on other machines, so it is an error here. getaddrinfo alone is
# safe: workloads/lib/socket/resolve.c confines it to sources that are linked in.
messages=$(LC_ALL=C "$@" 2>&1)
status=$?
messages=$(printf '%s\n' "$messages" |
    sed "/resolve\.o): in function/{N;/warning: Using 'getaddrinfo' in statically/d;}")
[ -z "$messages" ] || printf '%s\n' "$messages" >&2
case $messages in *'in statically linked applications'*) exit 1 ;; esac
exit $status
