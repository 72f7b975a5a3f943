include $(wildcard */commands.mk */*/commands.mk)
