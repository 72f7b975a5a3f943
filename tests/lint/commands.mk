.PHONY: lint

## lint [FILES=]: check the layout, warnings and types of all the code
lint:
	@sh tests/need.sh python3 python3 && sh tests/need.sh git git && git rev-parse
	@python3 tests/lint/lint.py $$FILES
