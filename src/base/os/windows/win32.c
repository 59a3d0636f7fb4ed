#include "base/os/windows/win32.h"

#include <wchar.h>

#include "base/text.h"

int pc_win_fail(void)
{
    static const struct {
        DWORD code;
        int number;
    } causes[] = {{ERROR_FILE_NOT_FOUND, ENOENT},
                  {ERROR_PATH_NOT_FOUND, ENOENT},
                  {ERROR_INVALID_DRIVE, ENOENT},
                  {ERROR_BAD_NETPATH, ENOENT},
                  {ERROR_INVALID_NAME, ENOENT},
                  {ERROR_DELETE_PENDING, ENOENT},
                  {ERROR_ACCESS_DENIED, EACCES},
                  {ERROR_SHARING_VIOLATION, EBUSY},
                  {ERROR_LOCK_VIOLATION, EWOULDBLOCK},
                  {ERROR_WRITE_PROTECT, EROFS},
                  {ERROR_FILE_EXISTS, EEXIST},
                  {ERROR_ALREADY_EXISTS, EEXIST},
                  {ERROR_DIRECTORY, ENOTDIR},
                  {ERROR_DIR_NOT_EMPTY, ENOTEMPTY},
                  {ERROR_NOT_SAME_DEVICE, EXDEV},
                  {ERROR_DISK_FULL, ENOSPC},
                  {ERROR_HANDLE_DISK_FULL, ENOSPC},
                  {ERROR_DISK_QUOTA_EXCEEDED, ENOSPC},
                  {ERROR_BROKEN_PIPE, EPIPE},
                  {ERROR_NO_DATA, EPIPE},
                  {ERROR_INVALID_HANDLE, EBADF},
                  {ERROR_FILENAME_EXCED_RANGE, ENAMETOOLONG},
                  {ERROR_INSUFFICIENT_BUFFER, ENAMETOOLONG},
                  {ERROR_NO_UNICODE_TRANSLATION, EILSEQ},
                  {ERROR_NOT_ENOUGH_MEMORY, ENOMEM},
                  {ERROR_TOO_MANY_OPEN_FILES, EMFILE},
                  {ERROR_BAD_EXE_FORMAT, ENOEXEC},
                  {ERROR_INVALID_FUNCTION, EINVAL},
                  {ERROR_INVALID_PARAMETER, EINVAL}};
    DWORD code = GetLastError();

    errno = EIO;
    for (size_t i = 0; i < PC_COUNT(causes); i++)
        if (causes[i].code == code)
            errno = causes[i].number;
    return -1;
}

wchar_t *pc_win_text(const char *text, int size)
{
    int count = MultiByteToWideChar(CP_UTF8, 0, text, size, NULL, 0);
    wchar_t *wide = calloc((size_t)count + 1, sizeof *wide);

    if (wide)
        MultiByteToWideChar(CP_UTF8, 0, text, size, wide, count);
    return wide;
}

/* Only a path with the prefix \\?\ can be longer than MAX_PATH, and a folder needs room to spare.
 */
bool pc_win_path(wchar_t out[PC_PATH_MAX], const char *path)
{
    enum { LONGEST_PLAIN = MAX_PATH - 16, LONGEST_PREFIX = 8 };
    wchar_t typed[PC_PATH_MAX], whole[PC_PATH_MAX - LONGEST_PREFIX];

    if (!MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS,
                             pc_equal(path, "/dev/null") ? "NUL" : path, -1, typed, PC_PATH_MAX))
        return pc_win_fail() == 0;

    DWORD size = GetFullPathNameW(typed, PC_COUNT(whole), whole, NULL);
    if (size == 0 || size >= PC_COUNT(whole)) {
        errno = size == 0 ? ENOENT : ENAMETOOLONG;
        return false;
    }

    bool is_shared = wcsncmp(whole, L"\\\\", 2) == 0;
    bool is_plain = size <= LONGEST_PLAIN || (is_shared && wcschr(L"?.", whole[2]));
    wcscpy(out, is_plain ? L"" : is_shared ? L"\\\\?\\UNC" : L"\\\\?\\");
    wcscat(out, whole + (!is_plain && is_shared));
    return true;
}

bool pc_win_path_from(char *out, size_t size, const wchar_t *path)
{
    bool is_shared = wcsncmp(path, L"\\\\?\\UNC\\", 8) == 0;

    path += is_shared ? 6 : wcsncmp(path, L"\\\\?\\", 4) == 0 ? 4 : 0;
    if (!WideCharToMultiByte(CP_UTF8, 0, path, -1, out, (int)size, NULL, NULL))
        return pc_win_fail() == 0;
    if (is_shared)
        out[0] = '/';
    for (char *at = out; (at = strchr(at, '\\'));)
        *at = '/';
    return true;
}

HANDLE pc_win_handle(const char *path, DWORD access, DWORD creation, DWORD flags)
{
    wchar_t wide[PC_PATH_MAX];

    if (!pc_win_path(wide, path))
        return INVALID_HANDLE_VALUE;

    HANDLE file = CreateFileW(wide, access, FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE,
                              NULL, creation, flags, NULL);
    if (file == INVALID_HANDLE_VALUE)
        pc_win_fail();
    return file;
}

int pc_win_describe(HANDLE file, struct stat *out)
{
    const int64_t ticks_a_second = 10000000, seconds_before_1970 = 11644473600;
    DWORD type = GetFileType(file);
    BY_HANDLE_FILE_INFORMATION info;

    if (type == FILE_TYPE_PIPE || type == FILE_TYPE_CHAR) {
        *out = (struct stat){.st_mode = (type == FILE_TYPE_PIPE ? S_IFIFO : S_IFCHR) | 0666};
        return 0;
    }
    if (!GetFileInformationByHandle(file, &info))
        return pc_win_fail();

    int64_t ticks =
        (int64_t)info.ftLastWriteTime.dwHighDateTime << 32 | info.ftLastWriteTime.dwLowDateTime;
    *out = (struct stat){
        .st_dev = info.dwVolumeSerialNumber,
        .st_ino = (uint64_t)info.nFileIndexHigh << 32 | info.nFileIndexLow,
        .st_nlink = info.nNumberOfLinks,
        .st_size = (int64_t)info.nFileSizeHigh << 32 | info.nFileSizeLow,
        .st_mtim = {ticks / ticks_a_second - seconds_before_1970,
                    (long)(ticks % ticks_a_second * 100)},
        .st_mode = S_IFREG | (info.dwFileAttributes & FILE_ATTRIBUTE_READONLY ? 0444 : 0666)};
    if (info.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY)
        out->st_mode = S_IFDIR | 0777;
    return 0;
}
