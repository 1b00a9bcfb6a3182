//! The layer takes the driver's place, and no other: the same names are global, and the same file is chosen.

use crate::shell;
use crate::support::machine::Machine;
use crate::support::{assert_has, fixture, write};

/// A machine with `host`, which opens plugins. `script` builds those with `plugin`, and small drivers with `driver`.
fn machine(script: &str) -> Machine {
    let machine = Machine::new();
    write(
        &machine.path("driver.c"),
        "int cuInit(unsigned flags) { return flags; }
         int cuDriverGetVersion(int *version) { *version = VERSION; return 0; }",
    );
    let source = fixture("driver_plugin.c");
    let tools = format!(
        r#"plugin() {{ cc -shared -fPIC '{source}' $* -ldl; }}
           driver() {{ mkdir $1; cc -shared -fPIC driver.c -DVERSION=$1 -o $1/libcuda.so.1 -Wl,-soname,libcuda.so.1; }}
           cc -DHOST '{source}' -o host -ldl"#,
        source = source.display()
    );
    shell(&machine, &format!("{tools}\n{script}"));
    machine
}

/// The output of `command`, once it has proved the same under `gpushim run`.
#[track_caller]
fn unchanged(machine: &Machine, library_path: &str, command: &str) -> String {
    let observe =
        |run| shell(machine, &format!("LD_LIBRARY_PATH={library_path} {run} {command} || echo status $?"));
    let alone = observe("");
    assert_eq!(observe("$gpushim run"), alone, "{command}");
    alone
}

const SIMULATOR: &str = "$lib/gpushim/sim";

#[test]
fn variables_with_the_names_of_driver_functions_stay_variables() {
    let machine = machine(
        r#"plugin -DVARIABLES='"libcuda.so.1"' -o first.so; cp first.so second.so
           plugin -DVARIABLES='"libcuda.so"' -o unversioned.so
           plugin $lib/gpushim/sim/libcuda.so.1 -o linked.so
           echo 'void use_driver(void); int main(void) { use_driver(); }' | cc -x c - -x none ./first.so -o program"#,
    );
    for (command, uses) in [
        ("./program", 1),
        ("./host ./first.so ./second.so", 2),
        ("./host ./linked.so ./unversioned.so ./first.so", 3),
    ] {
        assert_eq!(unchanged(&machine, SIMULATOR, command).matches("started with 0").count(), uses);
    }
}

#[test]
fn the_library_does_not_take_such_a_variable_for_a_wrapper() {
    let machine = machine(r#"plugin -DVARIABLES='"libcuda.so.1"' -o variables.so"#);
    let script = format!("LD_PRELOAD=./variables.so LD_LIBRARY_PATH={SIMULATOR} ./probe init");
    assert_has(&shell(&machine, &script), "init: GPUSHIM_OK");
}

#[test]
fn linked_programs_and_children_with_their_own_library_path_get_the_layer() {
    let machine = machine(r#"plugin -DVARIABLES='"libcuda.so.1"' -o plugin.so"#);
    let script = format!("LD_LIBRARY_PATH={SIMULATOR} $gpushim run --report $ordinary start copy");
    assert_eq!(shell(&machine, &script).matches("sped up").count(), 2);
    let script = format!(
        "CUDA_VISIBLE_DEVICES=7 $gpushim run --report env LD_LIBRARY_PATH={SIMULATOR} ./host ./plugin.so"
    );
    assert_has(&shell(&machine, &script), "1 x cuInit: CUDA_ERROR_NO_DEVICE");
}

#[test]
fn a_plugins_run_path_chooses_the_driver() {
    let machine = machine(
        r#"driver 12010; driver 12020
           plugin -DVARIABLES='"libcuda.so.1"' -Wl,--disable-new-dtags,-rpath,@/12010 -o opens.so
           plugin 12010/libcuda.so.1 -Wl,--disable-new-dtags,-rpath,@/12010 -o links.so
           plugin 12010/libcuda.so.1 -Wl,--enable-new-dtags,-rpath,@/12010 -o yields.so"#,
    );
    for (plugin, expected) in [
        ("opens", "version 12010\n"),
        ("links", "version 12010, cuMemFree_v2 absent\n"),
        ("yields", "version 12020, cuMemFree_v2 absent\n"),
    ] {
        assert_has(&unchanged(&machine, "@/12020", &format!("./host ./{plugin}.so")), expected);
    }
}

#[test]
fn a_proxy_under_either_name_reaches_the_driver_by_the_other() {
    let machine = machine(
        r#"driver 12010; ln -s libcuda.so.1 12010/libcuda.so; mkdir versioned unversioned
           echo '#include <dlfcn.h>
                 int cuInit(unsigned flags) { return flags; }
                 int cuDriverGetVersion(int *version) {
                     int (*real)(int *) = dlsym(dlopen(REAL, RTLD_NOW), "cuDriverGetVersion");
                     return real(version) + !++*version;
                 }' >proxy.c
           cc -shared -fPIC proxy.c -DREAL='"libcuda.so"' -o versioned/libcuda.so.1 -Wl,-soname,libcuda.so.1 -ldl
           cc -shared -fPIC proxy.c -DREAL='"libcuda.so.1"' -o unversioned/libcuda.so -ldl
           plugin -DVARIABLES='"libcuda.so.1"' -o versioned.so; plugin -DVARIABLES='"libcuda.so"' -o unversioned.so"#,
    );
    for name in ["versioned", "unversioned"] {
        let output = unchanged(&machine, &format!("@/{name}:@/12010"), &format!("./host ./{name}.so"));
        assert_eq!(output, "started with 0, version 12011\n");
    }
}

#[test]
fn a_call_does_not_wait_for_another_threads_constructor() {
    let machine = machine(&format!(
        "cc -shared -fPIC '{source}' -o locking.so
         cc -DHOST '{source}' {SIMULATOR}/libcuda.so.1 -rdynamic -Wl,-z,now -pthread -ldl -o locker",
        source = fixture("locking_plugin.c").display()
    ));
    let output = unchanged(&machine, SIMULATOR, "./locker ./locking.so");
    assert_eq!(output, "2 devices, a copy without a context gave 201\n");
}
