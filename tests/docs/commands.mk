.PHONY: check-docs check-lessons

## check-docs [FILES=]: check the links and code excerpts in the Markdown pages
check-docs:
	@sh tests/need.sh python3 python3 && sh tests/need.sh git git && git rev-parse
	@python3 tests/docs/check_docs.py $$FILES

## check-lessons [FILES=]: run the commands in the pages and compare the output
check-lessons:
	@sh tests/need.sh python3 python3 && sh tests/need.sh git git && git rev-parse
	@python3 tests/docs/check_lessons.py $$FILES
