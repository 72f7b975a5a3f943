.PHONY: break drive bugs check-bugs

## break BUG= [TOOL=]: plant one bug and watch it fail
## drive BUG=: you pick which thread moves, until it breaks
## bugs [BUG=]: which tool finds which bug (takes minutes)
break drive bugs check-bugs:
	@sh tests/need.sh python3 python3 && sh tests/need.sh patch patch
	@python3 -B tests/bugs/bugs.py $@
