//! Questions about a pointer.

use std::ffi::{c_int, c_uint, c_void};

use gpushim_sys::cuda::*;

use crate::context::{self, Context};
use crate::memory::{Region, RegionKind, Reservation, SPACE, Space, Use};
use crate::outcome::{Out, Outcome, not_modelled, required, store, valid};
use crate::process::{machine, need};

/// What the real driver gives as the device of an address that it does not know.
const NO_DEVICE: c_int = -2;

enum Value {
    Int(c_int),
    Word(u64),
    Tokens(CUDA_POINTER_ATTRIBUTE_P2P_TOKENS),
    /// The caller's variable is left as it is.
    Untouched,
    /// The address has no such form. One call fails with this code, and the other gives null.
    Absent(CUresult),
}

impl Region {
    fn device_pointer(&self, address: u64, context: Outcome<Context>) -> Value {
        match (context, &self.kind) {
            (Err(code), _) => Value::Absent(code),
            (Ok(context), RegionKind::Segment { access, .. }) if access.of(context.device) == 0 => {
                Value::Absent(CUDA_ERROR_INVALID_VALUE)
            }
            _ => Value::Word(address),
        }
    }
}

impl Space {
    fn attribute(&self, attribute: CUpointer_attribute, address: u64) -> Outcome<Value> {
        let found = self.region(address);
        let (region, kind) = (found.map(|(_, region)| region), found.map(|(_, region)| &region.kind));
        let range = match self.reservation(address) {
            Some((base, Reservation { pages, entry: Some(_) })) => Some((base, pages.size())),
            _ => found.map(|(base, region)| (base, region.size)),
        };
        let window = self.window(address).map(|(base, window)| (base, window.physical.size()));
        let mapping = found.map(|(base, region)| window.unwrap_or((base, region.size)));
        let flag = |is_set: bool| Value::Int(is_set.into());
        Ok(match attribute {
            CU_POINTER_ATTRIBUTE_CONTEXT => Value::Word(
                region.and_then(|region| region.context).map_or(0, |context| context.handle() as u64),
            ),
            CU_POINTER_ATTRIBUTE_MEMORY_TYPE => Value::Int(match kind {
                None => 0,
                Some(RegionKind::Pinned { .. }) => CU_MEMORYTYPE_HOST as c_int,
                Some(_) => CU_MEMORYTYPE_DEVICE as c_int,
            }),
            CU_POINTER_ATTRIBUTE_DEVICE_POINTER => region.map_or(Value::Word(0), |region| {
                region.device_pointer(address, Context::alive(context::top()))
            }),
            CU_POINTER_ATTRIBUTE_HOST_POINTER => match kind {
                None | Some(RegionKind::Pinned { .. } | RegionKind::Managed { .. }) => Value::Word(address),
                Some(_) => Value::Absent(CUDA_ERROR_INVALID_VALUE),
            },
            CU_POINTER_ATTRIBUTE_P2P_TOKENS => match region {
                Some(Region {
                    kind: RegionKind::Device { .. } | RegionKind::Segment { .. },
                    buffer_id,
                    ..
                }) => Value::Tokens(CUDA_POINTER_ATTRIBUTE_P2P_TOKENS {
                    p2pToken: *buffer_id,
                    vaSpaceToken: std::process::id(),
                }),
                _ => return Err(CUDA_ERROR_INVALID_VALUE),
            },
            CU_POINTER_ATTRIBUTE_SYNC_MEMOPS => flag(region.is_some_and(|region| region.sync_memops)),
            CU_POINTER_ATTRIBUTE_BUFFER_ID => Value::Word(region.map_or(0, |region| region.buffer_id)),
            CU_POINTER_ATTRIBUTE_IS_MANAGED => flag(matches!(kind, Some(RegionKind::Managed { .. }))),
            CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL => {
                Value::Int(region.map_or(NO_DEVICE, |region| region.device))
            }
            CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE => {
                flag(matches!(kind, Some(RegionKind::Device { .. })) && need("ipc").is_ok())
            }
            CU_POINTER_ATTRIBUTE_RANGE_START_ADDR => {
                range.map_or(Value::Untouched, |(base, _)| Value::Word(base))
            }
            CU_POINTER_ATTRIBUTE_RANGE_SIZE => {
                range.map_or(Value::Untouched, |(_, size)| Value::Word(size as u64))
            }
            CU_POINTER_ATTRIBUTE_MAPPED => flag(region.is_some()),
            CU_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE => {
                flag(region.and(self.window(address)).is_some_and(|(_, window)| window.physical.rdma_capable))
            }
            CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE => Value::Word(
                region.and_then(|region| region.pool.as_ref()).map_or(0, |pool| pool.handle as u64),
            ),
            CU_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES => Value::Word(match kind {
                Some(RegionKind::Segment { allocation, .. }) if allocation.is_shareable => {
                    CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR.into()
                }
                _ => 0,
            }),
            CU_POINTER_ATTRIBUTE_ACCESS_FLAGS => Value::Int(match found {
                Some((_, Region { kind: RegionKind::Segment { access, .. }, device, .. })) => {
                    access.of(Context::alive(context::top()).map_or(*device, |context| context.device))
                }
                Some(_) => CU_POINTER_ATTRIBUTE_ACCESS_FLAG_READWRITE,
                None => CU_POINTER_ATTRIBUTE_ACCESS_FLAG_NONE,
            } as c_int),
            // A block is what one mapping holds.
            CU_POINTER_ATTRIBUTE_MEMORY_BLOCK_ID => Value::Word(mapping.map_or(0, |(base, _)| !base)),
            CU_POINTER_ATTRIBUTE_IS_HW_DECOMPRESS_CAPABLE => {
                flag(matches!(kind, Some(RegionKind::Device { .. })))
            }
            CU_POINTER_ATTRIBUTE_MAPPING_BASE_ADDR => {
                mapping.map_or(Value::Untouched, |(base, _)| Value::Word(base))
            }
            CU_POINTER_ATTRIBUTE_MAPPING_SIZE => {
                mapping.map_or(Value::Untouched, |(_, size)| Value::Word(size as u64))
            }
            CU_POINTER_ATTRIBUTE_LOCALITY_DOMAIN_ORDINAL if machine()?.cuda_version > 13000 => {
                return not_modelled("a pointer's locality domain");
            }
            _ => return Err(CUDA_ERROR_INVALID_VALUE),
        })
    }
}

impl Value {
    /// # Safety
    /// `variable` is null, or has the attribute's type.
    unsafe fn store(self, variable: *mut c_void) -> Outcome {
        valid(!variable.is_null())?;
        // SAFETY: the caller's promise.
        unsafe {
            match self {
                Self::Int(value) => variable.cast::<c_int>().write_unaligned(value),
                Self::Word(value) => variable.cast::<u64>().write_unaligned(value),
                Self::Tokens(tokens) => {
                    variable.cast::<CUDA_POINTER_ATTRIBUTE_P2P_TOKENS>().write_unaligned(tokens)
                }
                Self::Absent(_) => variable.cast::<u64>().write_unaligned(0),
                Self::Untouched => {}
            }
        }
        Ok(())
    }
}

/// Fails for an address that CUDA does not know.
///
/// # Safety
/// `variable` is null, or has the attribute's type.
pub unsafe fn get_one(
    variable: *mut c_void,
    attribute: CUpointer_attribute,
    address: CUdeviceptr,
) -> Outcome {
    let space = SPACE.lock();
    required(space.region(address))?;
    match space.attribute(attribute, address)? {
        Value::Absent(code) => Err(code),
        // SAFETY: the caller's promise.
        value => unsafe { value.store(variable) },
    }
}

/// Succeeds for any address.
///
/// # Safety
/// Both arrays are null or have `count` entries, and each variable has its attribute's type.
pub unsafe fn get_many(
    count: c_uint,
    attributes: *mut CUpointer_attribute,
    variables: *mut *mut c_void,
    address: CUdeviceptr,
) -> Outcome {
    valid(count > 0 && !attributes.is_null() && !variables.is_null())?;
    let space = SPACE.lock();
    // SAFETY: the caller's promise.
    (0..count as usize).try_for_each(|index| unsafe {
        space.attribute(*attributes.add(index), address)?.store(*variables.add(index))
    })
}

/// # Safety
/// `value` is null or points to an unsigned int.
pub unsafe fn set(value: *const c_void, attribute: CUpointer_attribute, address: CUdeviceptr) -> Outcome {
    valid(attribute == CU_POINTER_ATTRIBUTE_SYNC_MEMOPS)?;
    // SAFETY: the caller's promise.
    let on = *required(unsafe { value.cast::<c_uint>().as_ref() })? != 0;
    let mut space = SPACE.lock();
    match space.region_mut(address)? {
        Region { kind: RegionKind::Segment { .. }, .. } => return Err(CUDA_ERROR_NOT_SUPPORTED),
        region => region.sync_memops = on,
    }
    Ok(())
}

pub fn address_range(base: Out<CUdeviceptr>, size: Out<usize>, address: CUdeviceptr) -> Outcome {
    Context::current()?;
    let space = SPACE.lock();
    let usable = |(_, region): &(u64, &Region)| !matches!(region.kind, RegionKind::Segment { access, .. } if !access.allows(Use::Read));
    let (start, region) = space.region(address).filter(usable).ok_or(CUDA_ERROR_NOT_FOUND)?;
    store(base, start);
    store(size, region.size);
    Ok(())
}
