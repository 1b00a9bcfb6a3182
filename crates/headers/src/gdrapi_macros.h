// As with upstream's header, new code gets the newer form of the info call.
typedef gdr_info_v2_t gdr_info_t;
#define gdr_get_info gdr_get_info_v2

#define GPU_PAGE_SHIFT 16
#define GPU_PAGE_SIZE (1UL << GPU_PAGE_SHIFT)
#define GPU_PAGE_OFFSET (GPU_PAGE_SIZE - 1)
#define GPU_PAGE_MASK (~GPU_PAGE_OFFSET)
