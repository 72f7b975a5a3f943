# Makes a detector's log easier to read. The first line that it prints is the fault's name, or
# empty if no detector found one. Then come a sentence, the user's own lines, and the detector's
# text without the frames of the tests. With FULL=1 that text is untouched.

function fault(pattern, name, sentence) {
    title[++faults] = pattern
    name_of[faults] = name
    sentence_of[faults] = sentence
    return faults
}

# The words for the stack that follows a line like this. With none, the stack is not quoted.
function label(pattern, words) {
    introduction[++labels] = pattern
    words_of[labels] = words
}

BEGIN {
    MOST_QUOTED = 7
    MOST_REPORTS = 3
    MOST_EXCERPTS = 2
    CONTEXT = 3 # lines before and after

    # In both tables, the first match counts.
    fault("Sanitizer: data race|Possible data race", "a data race",
          "Two threads use the same memory, one of them writes, and no lock or join orders them.")
    USE_AFTER_FREE = fault("heap-use-after-free", "a use after free",
                           "Memory is used after it has been freed.")
    USE_AFTER_RETURN = fault("stack-use-after", "a use after return",
                             "A local variable is used after its end.")
    fault("double-free|attempting free|Invalid free", "a bad free",
          "This address was already freed, or did not come from malloc.")
    OVERFLOW = fault("buffer-(over|under)flow", "an overflow",
                     "Memory is used beyond the end of its block.")
    fault("Invalid (read|write)|Jump to the invalid|to unaddressable", "a bad address",
          "A pointer is used that does not point to memory which may be used.")
    fault("depends on uninit|Use of uninit|param.* uninit|client check request", "an unset value",
          "A value is used before it has been set.")
    fault("detected memory leaks|in loss record", "a leak", "Memory is allocated and never freed.")
    fault("lock-order-inversion|lock order .* violated", "locks in two orders",
          "Two locks are taken in both orders, which can deadlock.")
    fault("thread leak", "a thread left behind", "A thread has ended, and nobody joined it.")
    fault("Process terminating with", "a crash", "The code crashed.")
    fault("runtime error: ", "undefined behaviour", "The code does something that C does not allow.")
    fault("(WARNING|ERROR): [A-Za-z]*Sanitizer: |Thread #[0-9]+.*(lock|pthread_|sem_)|overlap in|fishy",
          "a misuse", "A function is used in a way that its manual forbids.")

    label("was first observed|Mutex .*created at|Thread .*was created", "")
    label("[Tt]hread T[0-9]+ .*created by|As if synchronized", "")
    label("Uninitialised value was created", "comes from")
    label("double-free|Invalid free|attempting free", "freed at")
    label("freed by|free'd", "freed earlier at")
    label("alloc'd|allocated|in loss record", "allocated at")
    label("[Ww]rite of size|WRITE of size|during write", "written at")
    label("[Rr]ead of size|READ of size", "read at")
    label("acquired|acquisition", "locked at")
    label("is located in stack", "declared at")
    label(".", "used at")
}

# Sets file and line from a frame of a sanitizer, of Valgrind or of a crash.
function read_frame(frame) {
    if (frame ~ /^==/)
        sub(/^[^(]*\(/, "", frame)
    else
        sub(/^(CRASH| *#[0-9]+( 0x[0-9a-f]+ in)? +[^ ]+) /, "", frame)
    file = ""
    if (!match(frame, /:[0-9]+(:[0-9]+)?(\)?$| \()/))
        return
    file = substr(frame, 1, RSTART - 1)
    line = substr(frame, RSTART + 1) + 0
    if (index(file, ENVIRON["HERE"] "/") == 1)
        file = substr(file, length(ENVIRON["HERE"]) + 2)
}

function is_ours() {
    return file ~ /(^|\/)tests\/(tools|helpers|scenarios|suites|load|any-pool)\//
}

# The frame's line of source, if it is the user's. The system's sources are not on the machine.
# Also sets excerpt to that line and those around it.
function users_source(    source, text, number) {
    if (file == "" || file ~ /^\/usr\/(include|lib)\// || is_ours())
        return ""
    excerpt = ""
    while (number < line + CONTEXT && (getline text <file) > 0) {
        if (++number == line)
            source = text
        if (number >= line - CONTEXT)
            excerpt = excerpt sprintf("  %s %4d | %s\n", number == line ? ">" : " ", number, text)
    }
    close(file)
    gsub(/^[ \t]+|\r$/, "", source)
    return source
}

function quote(words, source,    short, text, i) {
    short = file
    sub(/.*\//, "", short)
    text = "  " words " " short ":" line ": " source "\n"
    if (!is_quoted[text]++ && ++quoted <= MOST_QUOTED)
        lines = lines text
    # The cause is often close by: the bound of a loop, an assignment, or an unlock.
    if (words !~ /called at/ && !is_shown[file, line] && ++excerpted <= MOST_EXCERPTS) {
        excerpts = excerpts excerpt "\n"
        for (i = line - CONTEXT; i <= line + CONTEXT; i++)
            is_shown[file, i] = 1
    }
}

function keep(text) {
    if (reports <= MOST_REPORTS)
        kept = kept text "\n"
}

/^CRASH / {
    read_frame($0)
    if (quoted == 0 && (source = users_source()) != "")
        quote("at", source)
    next
}

{ whole = whole $0 "\n" }

/^ *#[0-9]+ |^==[0-9]+== +(at|by) 0x/ {
    read_frame($0)
    source = users_source()
    is_race = name_of[found] == "a data race"
    if (source != "" && words != "" && found && current == found && !(is_race && words ~ /^alloc/))
        quote(words, source)
    # The lock that an access lacks is often its caller's to take.
    if (source != "")
        words = is_race && words ~ /^(read|written)/ ? "  called at" : ""
    # A frame of the system is of interest only at the top, as memcpy or free is.
    is_below_top = is_below_top || source != "" || is_ours()
    if (source != "" || !is_below_top)
        keep($0)
    next
}

{
    is_below_top = 0
    if (match($0, /:[0-9]+: runtime error: /)) {
        read_frame("CRASH " substr($0, 1, RSTART + RLENGTH - 18))
        if ((source = users_source()) != "")
            quote("at", source)
    }
    for (i = 1; i <= faults && $0 !~ title[i]; i++)
        continue
    if (i <= faults && $0 !~ /^SUMMARY/) {
        current = i
        found = found ? found : i
        reports++
    }
    # Memcheck says what is wrong with an address only after the stack.
    if (reports == 1 && name_of[found] == "a bad address" && $0 ~ /Address .* a block of/)
        current = found = $0 ~ /free'd/ ? USE_AFTER_FREE : OVERFLOW
    if (reports == 1 && name_of[found] == "a bad address" && $0 ~ /bytes below stack pointer/)
        current = found = USE_AFTER_RETURN
    # Helgrind puts a line about locks between an access and its stack.
    for (i = 1; i < labels && $0 !~ introduction[i]; i++)
        continue
    if ($0 !~ /Locks held|^ *$/)
        words = words_of[i]
    if ($0 ~ /^Shadow bytes around/)
        is_in_legend = 1
    if (!is_in_legend && $0 !~ /^SUMMARY.*tests\/(tools|helpers)\//)
        keep($0)
}

END {
    print name_of[found]
    if (found == 0) {
        printf "%s%s", lines, whole
        exit
    }
    printf "%s\n%s\n%s", sentence_of[found], lines, excerpts
    printf "%s", ENVIRON["FULL"] + 0 ? whole : kept
    if (!(ENVIRON["FULL"] + 0))
        print "FULL=1 gives " (reports > MOST_REPORTS ? "all " reports " reports, with " : "") "every frame."
    page = whole ~ /Sanitizer|runtime error: / ? "tsan" : "valgrind"
    print "How to read such a report: docs/student/reading-" page ".md"
}
