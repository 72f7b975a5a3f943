# Decides what link.sh does with each name. The inputs are explorer/calls.txt, and then nm's list of
# the global names in the tools, in tests.o and in tested.o. It writes three files in `scratch`:
# tests.options and tested.options for objcopy, and calls, with a line of stubs.h for each call of
# the tested code that is neither ours nor private. Only the explorer cares about those that are
# shared, or that a program makes to a model that is not exact.

NR == FNR {
    if (/^\[[a-z]+\]$/) section = toupper(substr($0, 2, length - 2))
    else if (/^[^#]/) patterns[section] = patterns[section] (patterns[section] ? "|" : "") $0
    next
}

function is_in(section, name) {
    return name ~ "^(" patterns[section] ")(64)?$"
}

function kind_of(name) {
    return is_in("PRIVATE", name) ? "PRIVATE" : is_in("SHARED", name) ? "SHARED" : "REFUSED"
}

function redirect(name, options) {
    print "--redefine-sym " name "=model_" name >options
}

BEGIN {
    tests = scratch "/tests.options"; tested = scratch "/tested.options"; calls = scratch "/calls"
    printf "" >tests
    printf "" >calls
    print (has_tests ? "-G tpool_submit" : "--redefine-sym main=tested_main -G tested_main") >tested
}

NF == 1 { object = $1; sub(/.*\//, "", object) }
NF < 2 { next }
{ name = $NF; is_defined = NF > 2; is_modelled = !is_defined && ("model_" name) in tool_with }
is_modelled { is_heap = tool_with["model_" name] == "heap.o:" }

object == "tests.o:" {
    if (is_defined) in_tests[name] = 1
    if (is_modelled && !is_heap) redirect(name, tests)
    # Only what the tests ask for stays visible, so no name of the user's can clash with ours.
    else if (!(name in tool_with) && name != "main") print "-G " name >tested
    next
}

object == "tested.o:" {
    if (is_defined) next
    if (is_modelled && !has_tests && !is_heap && !is_in("EXACT", name)) print "INEXACT( " name " )" >calls
    else if (is_modelled && (has_tests || !is_heap)) redirect(name, tested)
    else if (!(name in tool_with) && !(name in in_tests) && kind_of(name) != "PRIVATE")
        if (explores || kind_of(name) == "REFUSED") print kind_of(name) "( " name " )" >calls
    next
}

is_defined { tool_with[name] = object }
