#nullable enable
using System;

namespace Runebus
{
    public sealed class RunebusException : Exception
    {
        public RunebusException(string code, string message, double? retryAfter = null, string? id = null)
            : base(message) => (Code, RetryAfter, Id) = (code, retryAfter, id);

        internal RunebusException(Problem problem) : this(problem.Error.Code, problem.Error.Message, problem.RetryAfter) { }

        /// <summary>The gateway's, or "unreachable", "outcome_unknown" or "closed".</summary>
        public string Code { get; }

        /// <summary>Seconds after which the same request may work.</summary>
        public double? RetryAfter { get; }

        /// <summary>The command's, if its outcome is unknown.</summary>
        public string? Id { get; }

        // A refresh may mend both: after a change of the gateway's secret, only refresh tokens still work.
        internal bool IsStaleToken => Code is "token_expired" or "unauthenticated";

        internal static RunebusException Closed(string? id = null) => new("closed", "the client was closed", id: id);
    }
}
