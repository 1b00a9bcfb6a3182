// As with upstream's header, code gets the newer form of the info call, unless it asks for the older.
#ifdef GPUSHIM_GDR_INFO_V1
typedef struct gdr_info gdr_info_t;
#else
typedef gdr_info_v2_t gdr_info_t;
#define gdr_get_info gdr_get_info_v2
#endif

#define GPU_PAGE_SHIFT 16
#define GPU_PAGE_SIZE (1UL << GPU_PAGE_SHIFT)
#define GPU_PAGE_OFFSET (GPU_PAGE_SIZE - 1)
#define GPU_PAGE_MASK (~GPU_PAGE_OFFSET)
