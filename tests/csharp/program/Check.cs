using System;
using System.Linq;
using System.Reflection;
using System.Threading.Tasks;
using Runebus;

/// <summary>`Checks CLASS.METHOD ARGUMENTS` runs one static method, and fails if it throws.</summary>
static class Check
{
    static void Main(string[] arguments)
    {
        var name = arguments[0].Split('.');
        var method = Type.GetType(name[0], throwOnError: true)!.GetMethod(name[1])!;
        var given = arguments.Skip(1).ToArray<object>();
        (method.Invoke(null, BindingFlags.DoNotWrapExceptions, null, given, null) as Task)?.GetAwaiter().GetResult();
    }

    public static void Equal<T>(T expected, T found)
    {
        if (!Equals(expected, found)) throw new Exception($"expected {expected}, but found {found}");
    }

    public static T Throws<T>(Action action) where T : Exception
    {
        try
        {
            action();
        }
        catch (T error)
        {
            return error;
        }
        throw new Exception($"expected {typeof(T).Name}");
    }

    /// <summary>The error of a task that has ended.</summary>
    public static RunebusException Failure(Task task)
    {
        Equal(TaskStatus.Faulted, task.Status);
        return (RunebusException)task.Exception!.InnerException!;
    }

    public static async Task<string> CodeOf(Task task)
    {
        await Task.WhenAny(task);
        return Failure(task).Code;
    }

    public static void Unexpected(RunebusException error) => throw error;
}
