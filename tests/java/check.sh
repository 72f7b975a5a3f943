#!/bin/sh
# Plays scenarios on the JDK, and fails if the contract's model does not allow what it does, or if
# a deliberate difference has gone.
# shellcheck disable=SC2086 # flags and object lists split on purpose
set -u
. tests/scenarios/player/build.sh

JAVA=tests/java

# build NAME: a program from this folder that reads scenarios.
build() {
    list=$(tools "$PARSER $JUDGE $GENERATOR/generate.c $FAILING java/$1.c") &&
        $CC $FLAGS $list -o "$scratch/$1" || exit 2
}

sh tests/tools/check/need.sh javac default-jdk-headless || exit 2
begin_build test
build for_java
build judge_java
javac -Xlint:all -Werror -d "$scratch" "$JAVA"/*.java || exit 2
"$scratch/for_java" tests/scenarios/written/*.txt >"$scratch/scenarios" &&
    java -cp "$scratch" Recorder <"$scratch/scenarios" >"$scratch/answers" || exit 2
"$scratch/judge_java" <"$scratch/answers" || exit

printf '\nWhere Java differs:\n'
java -cp "$scratch" Differences || exit
printf '\nOn our pool, the two that make test does not run:\n'
CALLED_FROM='' STEP=final SUITE=$JAVA/differences.c LIST=1 sh tests/check.sh test
