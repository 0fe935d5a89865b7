// Weft.cs: optional annotations for .NET programs that weft profiles. Add this file to a project.
// Every call does nothing when the program is not being recorded. SPDX-License-Identifier: MIT
#nullable enable

using System;
using System.Runtime.InteropServices;

[Weft.NoProfile]
internal static class Weft
{
    /// <summary>Keeps a method, or all of a type, out of the profile. Its time goes to its caller;
    /// its callees are still seen.</summary>
    [AttributeUsage(AttributeTargets.Method | AttributeTargets.Constructor |
                    AttributeTargets.Class | AttributeTargets.Struct, Inherited = false)]
    public sealed class NoProfileAttribute : Attribute { }

    /// <summary>Opens a snapshot.</summary>
    public static void Start() => Send(Mark.Start);

    /// <summary>Closes the snapshot.</summary>
    public static void Stop() => Send(Mark.Stop);

    /// <summary>Closes one snapshot and opens the next at the same instant.</summary>
    public static void Snapshot() => Send(Mark.Snapshot);

    /// <summary>Begins a task, which ends with its <c>using</c> block. Tasks nest. A task belongs
    /// to its thread, so the compiler does not let it span an <c>await</c>.</summary>
    public static TaskScope Task(string name)
    {
        Send(Mark.TaskBegin, name);
        return default;
    }

    public readonly ref struct TaskScope
    {
        public void Dispose() => Send(Mark.TaskEnd);
    }

    /// <summary>Ends one frame of that name and begins the next.</summary>
    public static void Frame(string name) => Send(Mark.Frame, name);

    /// <summary>Names a <c>Lock</c>, or any object that is locked.</summary>
    public static void Name<T>(T target, string name) where T : class
    {
        if (!IsRecorded)
            return;
        GCHandle handle = GCHandle.Alloc(target);
        SendName(GCHandle.ToIntPtr(handle), name);
        handle.Free();
    }

    private enum Mark { Start = 1, Stop, Snapshot, TaskBegin, TaskEnd, Frame }

    // weft has loaded this library already. The search path keeps any other file from being found.
    private const string Library = "weft-dotnet";
    private const DllImportSearchPath Search = DllImportSearchPath.System32;

    private static readonly bool IsRecorded =
        NativeLibrary.TryLoad(Library, typeof(Weft).Assembly, Search, out _);

    private static void Send(Mark mark, string? name = null)
    {
        if (IsRecorded)
            SendMark(mark, name);
    }

    [DllImport(Library, EntryPoint = "weft_dotnet_mark", CharSet = CharSet.Unicode,
               ExactSpelling = true), DefaultDllImportSearchPaths(Search)]
    private static extern void SendMark(Mark mark, string? name);

    [DllImport(Library, EntryPoint = "weft_dotnet_name", CharSet = CharSet.Unicode,
               ExactSpelling = true), DefaultDllImportSearchPaths(Search), SuppressGCTransition]
    private static extern void SendName(IntPtr handle, string name);
}
