# Copies the output of `cargo test`, and ends it with the skipped tests and one line of counts.
# It exits with 1 if a test failed, a program stopped before its result line, or a topic ran no test.

function fail(reason) {
    problems = problems "FAILED " program ": " reason "\n"
    failed++
}

function end_program() {
    if (program != "" && (results == 0 || results < starts))
        fail("it ended before it had run all its tests")
    else if (program ~ /^tests\/.*main\.rs$/ && tests == 0)
        fail("it ran no test; does Cargo.toml list it with `harness = false`?")
    starts = results = tests = 0
}

{ print; fflush() }
/^ +(Running|Doc-tests) / { end_program(); program = $2 == "unittests" ? $4 : $2 }
/^running [0-9]+ tests?$/ { starts++; tests += $2 }
/^test result: / { results++; passed += $4; failed += $6; skipped += $8 }
/^test .* \.\.\. ignored/ { reason = $0; sub(/.* \.\.\. ignored,? ?/, "", reason); skips = skips "skipped " program ": " $2 " " reason "\n" }
/^error/ { cargo_failed = 1 }

END {
    end_program()
    program = "cargo test"
    if (failed == 0 && (cargo_failed || passed == 0))
        fail(cargo_failed ? "it reported an error" : "no test passed")
    printf "%s%srust: %d passed, %d failed, %d skipped\n", skips, problems, passed, failed, skipped
    exit failed > 0
}
