#nullable enable
using System;
using System.Threading;
using System.Threading.Tasks;

namespace Runebus
{
    /// <summary>A task that the caller awaits. It ends once, among the callbacks, so the caller continues on their thread.</summary>
    internal sealed class Call<T>
    {
        private readonly EventLoop loop;
        private readonly TaskCompletionSource<T> source;
        private readonly CancellationTokenRegistration registration;
        private bool hasEnded;

        public Call(EventLoop loop, CancellationToken cancel)
        {
            this.loop = loop;
            // A console program may block after an await, which mustn't stop the loop.
            source = new(loop.IsOnThreadPool ? TaskCreationOptions.RunContinuationsAsynchronously : TaskCreationOptions.None);
            registration = cancel.Register(() => loop.Post(() => End(() => source.TrySetCanceled(cancel))));
        }

        public Task<T> Task => source.Task;

        /// <summary>Stops whatever was being done for it.</summary>
        public Action? OnEnd { get; set; }

        public void Succeed(T result) => End(() => source.SetResult(result));

        public void Fail(RunebusException error) => End(() => source.SetException(error));

        private void End(Action complete)
        {
            if (hasEnded) return;
            hasEnded = true;
            registration.Dispose();
            OnEnd?.Invoke();
            loop.CallBack(complete);
        }
    }
}
