// What NVIDIA's headers take from the system's, for 64-bit Linux. With these in their place the registry
// does not depend on the machine that generates it, and needs no graphics headers.

typedef signed char int8_t;
typedef unsigned char uint8_t;
typedef unsigned short uint16_t;
typedef int int32_t;
typedef unsigned int uint32_t;
typedef long int64_t;
typedef unsigned long uint64_t;
typedef unsigned long size_t;
typedef long ssize_t;
#define bool _Bool
#define off_t long
#define loff_t long

struct timespec {
  long tv_sec;
  long tv_nsec;
};
struct sockaddr;

typedef unsigned int GLenum;
typedef unsigned int GLuint;

typedef int EGLint;
typedef void *EGLImageKHR;
typedef void *EGLStreamKHR;
typedef void *EGLSyncKHR;

typedef uint32_t VdpDevice;
typedef uint32_t VdpOutputSurface;
typedef uint32_t VdpVideoSurface;
typedef void VdpGetProcAddress;
