#!/bin/sh
# Every planted bug still applies, and is found by the tool declared for it.
exec make -s check-bugs
