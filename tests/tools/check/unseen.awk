# Finds the functions that do something for which the compiler adds no call. For each, it prints a
# letter that explorer/run/unseen.c explains, and the function's start and size.
#
# The input is the tested code's symbols, from nm -S. Then, for each source file, come its own lines
# behind a bar, its variables from readelf, and the compiler's form of its code: GIMPLE or LLVM.

BEGIN {
    NAME = "[^ -#%-@[-^`{-~][^ -#%-/:-@[-^`{-~]*" # its letters need not be English
    CALL = NAME "(\\.[0-9_]+)?(\\(D\\))? \\("
    SEEN_WHOLE = "dbg|tsan_init|stack_?(save|restore)|alloca(_with_align)?|expect|pause|mem(cpy|set)"
    SEEN_WHOLE = SEEN_WHOLE "|f?put(s|c|char)|fwrite|strchr|fabs|fmuladd|c(t?[lt]z|tpop)|popcount"
}

/^[0-9a-f]+ [0-9a-f]+ [A-Za-z] / {
    sub(/\.[0-9]+$/, "", $4) # a function's static variable has a number
    # The system's libraries would use it too, or the compiler would not.
    has_extension += $4 ~ /^((m|c|re)alloc|free|mem(p?cpy|move|set|cmp)|b(zero|copy|cmp)|abort|pthread_.*)$/
    has_extension += $4 ~ /^(st[rp]n?(cpy|cat|cmp|len)|sn?printf|std(in|out|err))$/
    if ($3 ~ /[tTW]/) places[$4] = places[$4] "? " $1 " " $2 "\n"
    else if ($3 !~ /[rR]/) is_global[$4] = 1
    next
}

/^\|/ {
    gsub(/__attribute__ *\(\( *(unused|noreturn|noinline) *\)\)/, "")
    has_extension += /[^a-zA-Z0-9_](__attribute|__asm|asm[^a-zA-Z0-9_]|__real|__imag|__(libc|llvm)_|_(Bit|Ext)Int|__asks_about_the_build)|#pragma|[.>] *_(IO_|flags)|\[ *\[/
    next
}

function report(letter,    lines) {
    lines = places[current == "main" && !("main" in places) ? "tested_main" : current]
    has_extension += lines == "" # its name is not known, so the doubt falls on the whole program
    gsub(/\?/, letter, lines)
    if (!reported[letter, current]++) printf "%s", lines
}

# Lists the functions in which a thread may start.
function report_type(returns_int, takes_a_pointer_at_most) {
    if ((returns_pointer || returns_int) && (takes_a_pointer_at_most || current == "main"))
        report(returns_pointer ? "P" : "I")
}

# ---- Local variables. One is "lent" if its address goes to code that could keep it. ----

# clang numbers the variables that have the same name.
function stem(name) {
    gsub(/^%|\.addr$|[0-9]+$/, "", name)
    return name
}

/^ <[0-9]+><[0-9a-f]+>: / { depth = substr($1, 2) + 0; tag = $NF }
/^ +<[0-9a-f]+> +DW_AT_name / {
    if (depth == 1) current = $NF
    else if (tag ~ /parameter/) depth_of[current, stem($NF)] = 3 # it may lie in the caller's frame
    else if (tag ~ /variable/ && depth > depth_of[current, stem($NF)])
        depth_of[current, stem($NF)] = depth
}

/^ +<[0-9a-f]+> +DW_AT_bit_size / { has_bit_field = 1 }

# A read of a variable that is declared const gets no call, even if it can be written.
/^ <[0-9]+><[0-9a-f]+>: / { split($1, parts, /[<>]/); entry = (unit += depth == 0) " <0x" parts[4] ">" }
/^ <.*_const_type/ { is_const[entry] = 1 }
/^ +<[0-9a-f]+> +DW_AT_type / && tag ~ /variable|typedef|volatile|array|atomic|restrict/ { type_of[entry] = unit " " $NF }
/^ +<[0-9a-f]+> +DW_AT_(declaration |location .*(DW_OP_addr|tls))/ && tag ~ /variable/ { declared[entry] = last_name }
/^ +<[0-9a-f]+> +DW_AT_name / { entry_of[current, last_name = $NF] = entry }
/^@[^ ]+ = external [a-z_ ]*constant / { has_false_const += substr($1, 2) in is_global }
/: warning: .*-Wreturn-type/ { lacks_return = 1 }

function has_const_type(entry) {
    return entry != "" && (entry in is_const || has_const_type(type_of[entry]))
}

END {
    for (entry in declared) has_false_const += declared[entry] in is_global && has_const_type(entry)
    current = "main"
    has_extension += !reported["I", current]
    if (lacks_return) report("u")
    if (has_bit_field) report("f")
    if (has_extension) report("x")
    if (has_false_const) report("e")
}

function keeps_no_address(callee) {
    if (callee ~ /_[0-9]+(\(D\))?$/ && callee !~ /^__(atomic|sync)_[a-z_]*[0-9]+$/) return 0 # gcc's name for a pointer to a function
    return !(callee in places) && callee !~ /^__builtin_.*(chr|str|cpy|cat|move|set)$/ &&
        callee ~ /^(__|llvm\.|pthread_(.*attr|join|cond|mutex)|thrd_join|sem_|clock_|nanosleep)|(printf|scanf|puts|str(len|n?cmp)|memcmp)$/
}

function lend(name,    depth) {
    is_lent[name] = 1
    depth = depth_of[current, stem(name)]
    if (name ~ /^D\./ || !is_gimple && !(depth && name in is_declared)) depth = 3 # the compiler's own, with no name
    if (depth > 2) report("b")
    if (name ~ /^FRAME\./) report("x") # gcc has moved variables there, for a nested function
    if (depth > 0 && may_return_address) report(returns_pointer ? "r" : "w")
}

/^}$/ {
    for (name in is_copied) if (name in is_lent || name in is_global) report("c")
    split("", is_lent); split("", is_copied); split("", is_unset); split("", local_of); split("", is_declared)
}

# ---- Both forms ----

/^  (__asm__|[^"]* asm )/ { report("a") }
/^  %"/ { report("x") } # the next line removes a name that clang has put in quotes
/ = \.DEFERRED_INIT / && split($0, parts, "\"") { has_false_const += has_const_type(entry_of[current, parts[2]]) }
{ gsub(/"([^"\\]|\\.)*"/, "0") }

# Whatever the compiler builds in counts, unless it is named here.
/^  / && match($0, /(__builtin_|@llvm\.)[a-z0-9_.]+ ?\(|__sigsetjmp ?\(/) {
    name = substr($0, RSTART, RLENGTH)
    if (name ~ /[._](ia32|aarch64|x86)[._]/ && name !~ /pause/) report("a")
    if (name !~ "[._](" SEEN_WHOLE ")[l. (]") report("x")
}

# ---- GIMPLE ----

/^;; Function / { current = $3; is_gimple = 1 }
/^__attribute__.*always_inline/ { has_extension = 1 } # also by the C library's macro
is_gimple && /^[^ ;].* \(.*\)$/ {
    returns_pointer = /^[^(]*\*/
    report_type(/^int [^ *]+ \(/, /^[^(]*\(([^,]*\*[^,]*)?\)$/)
    is_void = /^void [^ *]+ \(/
    may_return_address = !/^(unsigned |signed )?(void|_Bool|char|int|double|float) [^ *]+ \(/
}

/^  .*__atomic_.*, ([6-9]|[0-9][0-9]+)\);/ { report("x") } # gcc adds no call if the order is invalid
/__builtin_alloca| = alloca .*, i64 %| = alloca i8, i64/ { lend("D.") } # its end is not seen

is_gimple && /^  return;/ && !is_void { report("u") } # its result is never set

is_gimple && /^  / {
    sub(/ =\{v\} /, " = ") # gcc marks a statement that has a volatile operand
    if ($3 == ".DEFERRED_INIT") {
        if ($1 ~ /._[0-9]+$/) is_unset[$1] = 1
        next
    }
    if (/__builtin_(mem[a-z]*|b(zero|copy|cmp)|st[rp]n?c(py|at|mp)) \(/) report("c") # may become plain moves
    callee = ""
    if ($0 ~ "^  (.* = )?" CALL ".*\\);" && match($0, CALL)) {
        callee = substr($0, RSTART, RLENGTH - 2)
        $0 = substr($0, 1, RSTART - 1) substr($0, RSTART + RLENGTH)
    }
    count = split($0, operands, / = |, /)
    for (i = 1; i <= count; i++) {
        sub(/^ +/, "", operands[i])
        if (callee != "" && operands[i] ~ /^\(*\*|^MEM|^[^&]*->/) report("c")
        if (operands[i] ~ /^MEM/ || keeps_no_address(callee) && operands[i] ~ /^&/) continue
        for (rest = operands[i]; match(rest, "&?" NAME "(\\.[0-9]+)?"); ) {
            name = substr(rest, RSTART, RLENGTH)
            if (name in is_unset) report("u")
            if (callee != "" && RSTART == 1 && rest == operands[i]) is_copied[name] = 1
            rest = substr(rest, RSTART + RLENGTH)
            if (rest ~ /^(\(D\))?->/) continue
            if (name ~ /^&/ && (callee != "pthread_create" || i == count)) lend(substr(name, 2))
        }
    }
}

# ---- LLVM, where local_of gives the local variable that a pointer leads into ----

/^define / {
    match($0, /@[^(]*/)
    current = substr($0, RSTART + 1, RLENGTH - 1)
    returns_pointer = /^[^@]*(\*|ptr)/
    report_type(/ i32 @/, /@[^(]*\(([^,(]*(\*|ptr )[^,(]*)?\) /)
    may_return_address = /^[^@]*(\*|ptr|i64|[[{])|sret\(/
}

/dbg.declare\(/ && match($0, /%[^ ,]+, /) { is_declared[substr($0, RSTART, RLENGTH - 2)] = 1 }

!is_gimple && /^define |^  [%a-z]/ && !/dbg.declare/ {
    if ($3 == "alloca") local_of[$1] = $1
    callee = / call / && match($0, /@[^ ,(]*\(/) ? substr($0, RSTART + 1, RLENGTH - 2) : ""
    if (/ cmpxchg weak /) report("k")
    sub(/\)[^)]*[{]$/, "")
    sub(/(\) #[0-9]+|\))?(, align [0-9]+)?(, !.*)?$/, "")
    count = split($0, operands, /, | to /)
    for (i = 1; i <= count; i++) {
        value = operands[i]
        sub(/.* /, "", value)
        is_address = i == count && /^  store | = load /
        if (operands[i] ~ /(byval|sret)\(/ && /^define /) local_of[value] = value
        else if (operands[i] ~ /byval\(/ || is_address && /(load|store) (volatile )?(x86_fp80|<)/) {
            if (value in local_of) is_copied[local_of[value]] = 1
            else report("c")
        } else if (!(value in local_of) || is_address || operands[i] ~ /sret\(/) continue
        else if ($3 ~ /bitcast|getelementptr/) local_of[$1] = local_of[value]
        else if (!keeps_no_address(callee) && (callee != "pthread_create" || i == count))
            lend(local_of[value])
    }
}
