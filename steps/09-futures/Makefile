include ../common/step.mk
