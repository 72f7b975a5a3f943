include ../steps/common/step.mk
