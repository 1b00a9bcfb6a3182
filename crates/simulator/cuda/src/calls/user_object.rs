//! References to a program's objects.

use std::ffi::{c_int, c_uint, c_void};

use gpushim_sim_control::Mutex;
use gpushim_sys::cuda::*;

use crate::handle;
use crate::outcome::{Out, Outcome, required, valid};
use crate::stream::Graph;
use crate::work::{References, UserObject};

static PROGRAMS_OWN: Mutex<References> = Mutex::new(References::new());

fn checked(count: c_uint) -> Outcome<c_uint> {
    valid((1..=c_int::MAX as c_uint).contains(&count)).map(|()| count)
}

/// # Safety
/// Any thread can call `destroy` with `data`.
pub unsafe fn create(
    handle: Out<CUuserObject>,
    data: *mut c_void,
    destroy: CUhostFn,
    count: c_uint,
    flags: c_uint,
) -> Outcome {
    let (handle, destroy, count) = (required(handle)?, required(destroy)?, checked(count)?);
    valid(flags == CU_USER_OBJECT_NO_DESTRUCTOR_SYNC)?;
    // SAFETY: the caller's promise.
    let object = unsafe { UserObject::new(destroy, data) };
    *handle = handle::to_c(object.handle);
    PROGRAMS_OWN.lock().add(object, count);
    Ok(())
}

pub fn retain(object: CUuserObject, count: c_uint) -> Outcome {
    PROGRAMS_OWN.lock().add(UserObject::of(object.addr())?, checked(count)?);
    Ok(())
}

pub fn release(object: CUuserObject, count: c_uint) -> Outcome {
    PROGRAMS_OWN.lock().remove(object.addr(), checked(count)?)
}

pub fn retain_in(graph: CUgraph, handle: CUuserObject, count: c_uint, flags: c_uint) -> Outcome {
    let (graph, object, count) =
        (Graph::template(graph.addr())?, UserObject::of(handle.addr())?, checked(count)?);
    match flags {
        CU_GRAPH_USER_OBJECT_MOVE => release(handle, count)?,
        _ => valid(flags == 0)?,
    }
    graph.objects.lock().add(object, count);
    Ok(())
}

pub fn release_from(graph: CUgraph, object: CUuserObject, count: c_uint) -> Outcome {
    Graph::template(graph.addr())?.objects.lock().remove(object.addr(), checked(count)?)
}
